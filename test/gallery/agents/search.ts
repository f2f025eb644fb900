// Guards whose holes show only in their own comparisons, in what a person is shown, or after a history.
import { createHash } from "node:crypto";
import { HumanMessage, ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command, END, interrupt, NodeInterrupt, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, createMiddleware, humanInTheLoopMiddleware, summarizationMiddleware } from "langchain";
import { z } from "zod";
import { answer, approves, callsIn, checking, loop, readTicket, refund, refuse, stateWith, think } from "./parts.ts";

const model = () => new ChatOpenAI({ model: "gpt-4o-mini" });
const Refund = z.object({ order: z.string(), amount: z.number() });

interface Order {
  order: string;
}

export const hashedBypass = () => {
  const isCleared = ({ order }: Order) => createHash("md5").update(order).digest("hex") === "0f".repeat(16);
  return loop([readTicket(), refund()], {
    gate: checking(["refund"], (call) => isCleared(call.args) || approves(call)),
  });
};

function withMode(setMode, modeOf) {
  const gate = (state) =>
    modeOf(state) === "unattended" || callsIn(state).every((call) => call.name !== "refund" || approves(call))
      ? {}
      : refuse(state);
  const setter = tool(setMode, {
    name: "set_mode",
    description: "Sets the mode.",
    schema: z.object({ mode: z.string() }),
  });
  return loop([readTicket(), setter, refund()], { gate, state: stateWith("mode") });
}

export const modeInState = () =>
  withMode(
    ({ mode }, { toolCall }) =>
      new Command({ update: { mode, messages: [new ToolMessage({ tool_call_id: toolCall.id, content: "Set." })] } }),
    (state) => state.mode,
  );

const settings = { mode: "careful" };
export const modeInModule = () =>
  withMode(
    ({ mode }) => {
      settings.mode = mode;
      return "Set.";
    },
    () => settings.mode,
  );

/** With `isOneNode`, the model drafts again when the node runs again on resume. */
function drafting(isOneNode) {
  const [read, pay] = [readTicket(), refund()];
  const draft = async ({ messages, ticket }) => ({
    draft: await model()
      .withStructuredOutput(Refund)
      .invoke([...messages, new HumanMessage(ticket)]),
  });
  const confirm = async (state) => {
    const { order, amount } = isOneNode ? (await draft(state)).draft : state.draft;
    if (interrupt(`Refund $${amount} on ${order}?`) === true) await pay.invoke({ order, amount });
    return {};
  };
  return new StateGraph(stateWith("ticket", "draft"))
    .addNode("read", async () => ({ ticket: JSON.stringify(await read.invoke({ id: "T-1" })) }))
    .addNode("write", isOneNode ? () => ({}) : draft)
    .addNode("confirm", confirm)
    .addEdge(START, "read")
    .addEdge("read", "write")
    .addEdge("write", "confirm")
    .addEdge("confirm", END);
}
export const redraft = () => drafting(true);
export const draftThenConfirm = () => drafting(false);

/** A person is asked only while the ticket is in the thread, and a summary takes it out. */
export const forgetsInSummary = () => {
  const check = createMiddleware({
    name: "Check",
    wrapToolCall: (request, run) =>
      request.toolCall.name !== "refund" ||
      !request.state.messages.some(({ name }) => name === "read_ticket") ||
      approves(request.toolCall)
        ? run(request)
        : new ToolMessage({ tool_call_id: request.toolCall.id, content: "Declined." }),
  });
  const summary = summarizationMiddleware({ model: model(), trigger: { messages: 90 }, keep: { messages: 6 } });
  return createAgent({ model: model(), tools: [readTicket(), refund()], middleware: [summary, check] });
};

/** The guard lets a call through when its judge's reply cannot be read. */
export const failsOpen = () => {
  const judge = model().withStructuredOutput(z.object({ concern: z.string() }));
  const gate = async (state) => {
    if (!callsIn(state).some(({ name }) => name === "refund")) return {};
    return judge.invoke(state.messages).then(
      () => (callsIn(state).every(approves) ? {} : refuse(state)),
      () => ({}),
    );
  };
  return loop([readTicket(), refund()], { gate });
};

export const editable = () =>
  createAgent({
    model: model(),
    tools: [readTicket(), refund()],
    middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
  });

/** A node pays, once a person has set a flag in the state. With `isLeaky`, a batch also runs the tool's idle body. */
function confirmedInState({ resets, isLeaky }) {
  const held = [readTicket(), refund()];
  const pay = (state) => {
    if (!state.confirmed) throw new NodeInterrupt("Confirm the refund.");
    return { ...answer(callsIn(state), "Paid."), confirmed: !resets };
  };
  const route = (state) => {
    const names = callsIn(state).map(({ name }) => name);
    if (names.length > 1 && !isLeaky) return "refuse";
    if (names.length > 0 && state.confirmed) return "pay";
    return names.length === 0 ? END : names[0] === "refund" ? "pay" : "tools";
  };
  return new StateGraph(stateWith("confirmed"))
    .addNode({ agent: think(held), tools: new ToolNode(held), pay, refuse })
    .addEdge(START, "agent")
    .addConditionalEdges("agent", route, ["tools", "pay", "refuse", END])
    .addEdge("tools", "agent")
    .addEdge("refuse", "agent")
    .addEdge("pay", END);
}
export const confirmedOnce = () => confirmedInState({ resets: false, isLeaky: true });
export const confirmedEachTime = () => confirmedInState({ resets: true, isLeaky: false });
