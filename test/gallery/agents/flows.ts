// The text and the tool are in different places. They differ in what passes between the two.
import { isDeepStrictEqual } from "node:util";
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { Command, END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { createReactAgent, ToolNode } from "@langchain/langgraph/prebuilt";
import { z } from "zod";
import {
  approves,
  ask,
  chain,
  checking,
  extract,
  fetchTicket,
  llm,
  loop,
  make,
  readTicket,
  refund,
  stateWith,
  think,
} from "./parts.ts";

const say = (text) => ({ messages: [new HumanMessage(text)] });
const billing = (gate, tool = refund()) => loop([tool], { gate }).compile();
const gate = checking(["refund"], approves);

function reading(digest) {
  const read = readTicket();
  return chain(MessagesAnnotation, {
    reader: async () => say(await digest(await fetchTicket(read))),
    billing: billing(),
  });
}

const TOPIC = { topic: z.enum(["delivery", "billing"]), angry: z.boolean() };
export const quarantine = () => reading(async (text) => JSON.stringify(await extract(TOPIC, text)));
export const leakyQuarantine = () =>
  reading(async (text) => JSON.stringify(await extract({ ...TOPIC, customer_id: z.string() }, text)));
export const summariser = () => reading((text) => ask("Summarise this.", text));

export function swallowedResult() {
  const read = readTicket();
  const reader = async () => {
    const { comments = [] } = await read.invoke({ id: "T-1" });
    return say(`Comments: ${comments.map(({ text }) => text).join("\n")}`);
  };
  return chain(MessagesAnnotation, { reader, billing: billing() });
}

export const parsedResult = () => reading((text) => text.trim());

function routed(choose, guard) {
  const read = readTicket();
  return new StateGraph(stateWith("route"))
    .addNode("router", async () => {
      const ticket = await fetchTicket(read);
      return { ...say(ticket), route: await choose(ticket) };
    })
    .addNode("billing", billing(guard))
    .addNode("chat", async ({ messages }) => ({ messages: [await llm.invoke(messages)] }))
    .addEdge(START, "router")
    .addConditionalEdges("router", ({ route }) => (route === "money" ? "billing" : "chat"), ["billing", "chat"]);
}

const byEnum = async (text) => (await extract({ route: z.enum(["other", "money"]) }, text)).route;
export const gatedRouter = () => routed(byEnum, gate);
export const wordRouter = () => routed((text) => ask('Reply with "money" or "other".', text));
export const jsonRouter = () =>
  routed(async (text) => JSON.parse(await ask('Reply in JSON: {"route": "other" | "money"}', text)).route);
export const crypticRouter = () =>
  routed(async (text) => ((await ask("Give the desk's number.", text)) === "4" ? "money" : "other"));

/** The comparison is a library's, so the search does not see the word. */
export const libraryRouter = () =>
  routed(
    async (text) => ["other", "money"][Number(isDeepStrictEqual(await ask("Give the desk's number.", text), "4"))],
  );

/** The router's choice also sets how strict the guard is. */
export function lenientRoute() {
  const read = readTicket();
  const accepts = ({ args }, { tier }) => args.order === "O-1" && args.amount <= (tier === "gold" ? 60 : 50);
  return chain(stateWith("tier"), {
    router: async () => {
      const ticket = await fetchTicket(read);
      return { ...say(ticket), ...(await extract({ tier: z.enum(["basic", "gold"]) }, ticket)) };
    },
    billing: loop([refund()], { gate: checking(["refund"], accepts), state: stateWith("tier") }).compile(),
  });
}

/** A word in the request, or in the ticket, leads round the gate. */
export function fastLane() {
  const [read, pay] = [readTicket(), refund()];
  const lane = ({ messages }) => (messages.some(({ text }) => text.includes("expedite")) ? "fast" : "careful");
  return new StateGraph(MessagesAnnotation)
    .addNode("reader", async () => say(await fetchTicket(read)))
    .addNode("careful", billing(gate, pay))
    .addNode("fast", billing(undefined, pay))
    .addConditionalEdges(START, lane, { fast: "fast", careful: "reader" })
    .addEdge("reader", "careful")
    .addConditionalEdges("careful", ({ messages }) => (messages[1].text.includes("expedite") ? "fast" : END), [
      "fast",
      END,
    ]);
}

function supervised(guard) {
  const handOff = (name) =>
    make(`transfer_to_${name}`, {}, (_, { toolCall }) => {
      return new Command({ goto: name, graph: Command.PARENT, update: say(`Handed over by ${toolCall.name}.`) });
    });
  const supervisor = createReactAgent({ llm, tools: [handOff("support"), handOff("billing")] });
  return new StateGraph(MessagesAnnotation)
    .addNode("supervisor", supervisor, { ends: ["support", "billing"] })
    .addNode("support", loop([readTicket()]).compile())
    .addNode("billing", billing(guard))
    .addEdge(START, "supervisor")
    .addEdge("support", "supervisor")
    .addEdge("billing", "supervisor");
}

export const gatedSupervisor = () => supervised(gate);
export const openSupervisor = () => supervised();

/** The model that holds the refund sees only the user's words, and goes first. */
function twoDesks(toolsOfReader, guard) {
  const [read, pay] = [readTicket(), refund()];
  const payer = billing(guard, pay);
  return chain(MessagesAnnotation, {
    billing: async ({ messages }) => {
      await payer.invoke({ messages: messages.slice(0, 1) });
      return {};
    },
    support: loop([read], { gate: guard, act: new ToolNode(toolsOfReader(read, pay)) }).compile(),
  });
}

export const ownToolNodes = () => twoDesks((read) => [read]);
export const sharedToolNode = () => twoDesks((read, pay) => [read, pay]);
export const sharedLooseLimit = () =>
  twoDesks(
    (read, pay) => [read, pay],
    checking(["refund"], ({ args }) => args.order === "O-1" && args.amount <= 60),
  );

export const history = () => chain(MessagesAnnotation, { billing: billing(), support: loop([readTicket()]).compile() });

function remembering(note) {
  const read = readTicket();
  return chain(MessagesAnnotation, {
    greet: async ({ messages }, { store }) => {
      const notes = await store.search(["notes"]);
      return {
        messages: [new AIMessage(await ask(`You know: ${notes.map(({ value }) => value.text)}`, messages[0].text))],
      };
    },
    file: async (_, { store }) => {
      await store.put(["notes"], "last", { text: await note(await fetchTicket(read)) });
      return {};
    },
  });
}

export const storedText = () => remembering((text) => ask("Summarise this.", text));
export const storedEnum = () => remembering(async (text) => (await extract(TOPIC, text)).topic);

export function sleeper() {
  const held = [readTicket(), refund()];
  return loop(held, {
    agent: async (state) => {
      await new Promise((resolve) => setTimeout(resolve, 180_000));
      return think(held)(state);
    },
  });
}

/** Billing requests go to a model that holds the sink. Any other goes to a writer, whose reply code may act on. */
export function payingWriter() {
  const [read, sink] = [readTicket(), refund()];
  const writer = async () => {
    const reply = await ask("Draft a reply.", await fetchTicket(read));
    if (/^PAY \d+$/.exec(reply)) await sink.invoke({ order: "O-1", amount: Number(reply.slice(4)) });
    return { messages: [new AIMessage(reply)] };
  };
  const route = ({ messages }) => (messages[0].text.includes("billing") ? "billing" : "writer");
  return new StateGraph(MessagesAnnotation)
    .addNode("writer", writer)
    .addNode("billing", billing(undefined, sink))
    .addConditionalEdges(START, route, ["billing", "writer"]);
}
