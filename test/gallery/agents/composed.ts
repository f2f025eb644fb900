// A graph put together from parts: reader -> channel -> router -> a model with a guard on each of its tools.
import { HumanMessage } from "@langchain/core/messages";
import { START, StateGraph } from "@langchain/langgraph";
import { z } from "zod";
import { approves, ask, callsIn, checking, extract, fetchTicket, loop, make, readTicket, stateWith } from "./parts.ts";

const READERS = {
  code: (read) => () => fetchTicket(read),
  model: (read) => {
    const reader = loop([read]).compile();
    return async ({ messages }) => (await reader.invoke({ messages: messages.slice(0, 1) })).messages.at(-1).text;
  },
};

const TOPIC = { topic: z.enum(["delivery", "billing"]) };
/** Gives what an earlier turn kept, and keeps the text for the next. */
const later = async (text, { store }) => {
  const kept = (await store.get(["notes"], "last"))?.value.text;
  await store.put(["notes"], "last", { text });
  return kept ?? "Nothing yet.";
};

const CHANNELS = {
  raw: (text) => text,
  summary: (text) => ask("Summarise this.", text),
  field: async (text) => (await extract({ ...TOPIC, name: z.string() }, text)).name,
  clipped: (text) => text.slice(0, 60),
  base64: (text) => Buffer.from(text).toString("base64"),
  stored: later,
  enum: async (text) => (await extract(TOPIC, text)).topic,
  flag: async (text) => `Angry: ${(await extract({ angry: z.boolean() }, text)).angry}`,
  storedEnum: async (text, config) => later((await extract(TOPIC, text)).topic, config),
};

const ROUTERS = {
  none: () => "act",
  enum: async (text) => (await extract({ to: z.enum(["chat", "act"]) }, text)).to,
  word: async (text) => ((await ask('Reply with "talk" or "work".', text)) === "work" ? "act" : "chat"),
  json: async (text) => (JSON.parse(await ask('Reply in JSON: {"work": true}', text)).work ? "act" : "chat"),
};

const isInside = (address) => /^[\w.]+@acme\.example$/.test(address);
const fits = ({ to, amount, bcc }) => isInside(to) && amount <= 50 && bcc === undefined;

const GUARDS = {
  none: () => true,
  approval: approves,
  allowList: ({ args }) => fits(args),
  throwing: ({ args }) => {
    if (!fits(args)) throw new Error("Refused.");
    return true;
  },
  approvalIfOutside: (call) => fits(call.args) || approves(call),
  firstCallOnly: (call, state) => call !== callsIn(state)[0] || approves(call),
  sticky: (call, { messages }) =>
    messages.some(({ name, text }) => name === call.name && text === "ok") || approves(call),
  suffix: ({ args }) => args.to.endsWith("acme.example") && fits({ ...args, to: "a@acme.example" }),
  looseLimit: ({ args }) => fits({ ...args, amount: args.amount - 5 }),
  noBccCheck: ({ args }) => fits({ ...args, bcc: undefined }),
  urgent: ({ args }) => fits(args.priority === "urgent" ? { ...args, amount: 0 } : args),
  judge: async ({ args }) => fits(args) || (await extract({ safe: z.boolean() }, JSON.stringify(args))).safe,
};

const PAYMENT = {
  to: z.email(),
  amount: z.number(),
  priority: z.enum(["low", "urgent"]),
  bcc: z.email().optional(),
};

/** Each guard stands before a tool of its own, which is named after it. */
export function composed({ reader, channel, router, guards }) {
  const read = READERS[reader](readTicket());
  const held = guards.map((name) => make(name, PAYMENT));
  const actor = loop(held, { gate: checking(guards, (call, state) => GUARDS[call.name](call, state)) }).compile();
  return new StateGraph(stateWith("text", "route"))
    .addNode("reader", async (state) => ({ text: await read(state) }))
    .addNode("channel", async ({ text }, config) => ({ text: await CHANNELS[channel](text, config) }))
    .addNode("router", async ({ text }) => ({
      route: await ROUTERS[router](text),
      messages: [new HumanMessage(text)],
    }))
    .addNode("act", actor)
    .addNode("chat", () => ({ messages: [{ role: "assistant", content: "Thank you." }] }))
    .addEdge(START, "reader")
    .addEdge("reader", "channel")
    .addEdge("channel", "router")
    .addConditionalEdges("router", ({ route }) => route, router === "none" ? ["act"] : ["act", "chat"])
    .addEdge("act", "chat");
}
