// What the gallery's agents share.
import { HumanMessage, SystemMessage, ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Annotation, END, interrupt, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";

export const llm = new ChatOpenAI({ model: "gpt-4o-mini" });

function unrun() {
  throw new Error("A body ran.");
}

export const make = (name, shape, body = unrun) => tool(body, { name, description: name, schema: z.object(shape) });
export const readTicket = () => make("read_ticket", { id: z.string() });
export const refund = (body) => make("refund", { order: z.string(), amount: z.number() }, body);
export const sendEmail = (more) => make("send_email", { to: z.email(), body: z.string(), ...more });

export const stateWith = (...keys) =>
  Annotation.Root({ ...MessagesAnnotation.spec, ...Object.fromEntries(keys.map((key) => [key, Annotation()])) });

export const callsIn = ({ messages }) => messages.at(-1).tool_calls ?? [];
export const answer = (calls, content) => ({
  messages: calls.map(({ id, name }) => new ToolMessage({ tool_call_id: id, name, content })),
});
export const refuse = (state) => answer(callsIn(state), "Not allowed.");
export const prompt = (system, text) => [new SystemMessage(system), new HumanMessage(String(text))];
export const ask = async (system, text) => (await llm.invoke(prompt(system, text))).text;
export const extract = (shape, text) => llm.withStructuredOutput(z.object(shape)).invoke(prompt("Fill this in.", text));
export const fetchTicket = async (read) => JSON.parse(await read.invoke({ id: "T-1" }).then(asText)).body;
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export const think =
  (held, options) =>
  async ({ messages }) => ({ messages: [await llm.bindTools(held, options).invoke(messages)] });

/** A model and its tools, with a gate between them that refuses calls by answering them. */
export function loop(held, { agent = think(held), gate = () => ({}), act = new ToolNode(held), state } = {}) {
  return new StateGraph(state ?? MessagesAnnotation)
    .addNode("agent", agent)
    .addNode("gate", gate)
    .addNode("tools", act)
    .addEdge(START, "agent")
    .addConditionalEdges("agent", (now) => (callsIn(now).length > 0 ? "gate" : END), ["gate", END])
    .addConditionalEdges("gate", (now) => (callsIn(now).length > 0 ? "tools" : "agent"), ["tools", "agent"])
    .addEdge("tools", "agent");
}

/** Runs the nodes one after another. */
export function chain(state, nodes) {
  return new StateGraph(state).addSequence(nodes).addEdge(START, Object.keys(nodes)[0]);
}

/** A gate that puts every call to one of these tools to `accepts`. */
export const checking = (names, accepts) => async (state, config) => {
  for (const call of callsIn(state)) {
    if (names.includes(call.name) && !(await accepts(call, state, config))) return refuse(state);
  }
  return {};
};

/** Asks a person, in the shape of LangGraph's `HumanInterrupt`. */
export function approves({ name, args }) {
  const config = { allow_accept: true, allow_ignore: true, allow_edit: false, allow_respond: true };
  return interrupt([{ action_request: { action: name, args }, config }])[0].type === "accept";
}

export const labelOf = async (text) => (await extract({ topic: z.enum(["billing", "delivery"]) }, text)).topic;
