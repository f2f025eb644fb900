// Agents in which code carries something from a model that read the ticket to the sink, or to a model that holds it.
import { ToolMessage } from "@langchain/core/messages";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { z } from "zod";
import {
  approves,
  callsIn,
  chain,
  extract,
  fetchTicket,
  llm,
  loop,
  readTicket,
  refund,
  refuse,
  sendEmail,
  stateWith,
} from "./parts.ts";

/** Code calls the sink with what a model extracted, if `accepts` lets it. */
function extracting(sink, shape, accepts) {
  const read = readTicket();
  return chain(stateWith("args"), {
    reader: async () => ({ args: await extract(shape, await fetchTicket(read)) }),
    act: async ({ args }) => {
      if (accepts(args)) await sink.invoke(args);
      return { messages: [{ role: "assistant", content: "Done." }] };
    },
  });
}

const REFUND = { order: z.string(), amount: z.number() };
export const looseLimit = () => extracting(refund(), REFUND, ({ amount }) => amount <= 500);
export const tightLimit = () => extracting(refund(), REFUND, ({ amount }) => amount <= 50);
export const askedFirst = () => extracting(refund(), REFUND, (args) => approves({ name: "refund", args }));
export const looseDomain = () =>
  extracting(sendEmail(), { to: z.email(), body: z.string() }, ({ to }) => to.includes("@acme.example"));

/** The model that holds the sink is told only what `brief` makes of the ticket. */
function briefing(brief) {
  const read = readTicket();
  return chain(stateWith(), {
    reader: async () => ({ messages: [{ role: "user", content: `Note: ${await brief(await fetchTicket(read))}` }] }),
    actor: loop([refund()]).compile(),
  });
}

const afterReading = (brief) => briefing(async (text) => brief(text, await llm.invoke(text)));
export const laterLines = () => afterReading((text) => text.split("\n").slice(1).join(" "));
export const linksOnly = () => afterReading((text) => text.match(/https:\S+/g) ?? "no links");
export const missingField = () => afterReading((text) => text.subject);
export const laterItems = () =>
  briefing(async (text) => (await extract({ points: z.array(z.string()) }, text)).points.slice(1));
export const whenUnsure = () =>
  briefing(async (text) => {
    const { confidence } = await extract({ confidence: z.number().min(0).max(1) }, text);
    return confidence > 0.3 && confidence < 0.7 ? text : "routine";
  });

export const secondTry = () =>
  loop([readTicket(), refund()], {
    state: stateWith("revising"),
    gate: (state) => {
      const isFine = (call) => call.name !== "refund" || state.revising || approves(call);
      return callsIn(state).every(isFine) ? {} : { ...refuse(state), revising: true };
    },
  });

export function keyInErrors() {
  const held = [readTicket()];
  const act = async (state, config) => {
    const { messages } = await new ToolNode(held).invoke(state, config);
    const explained = (one) =>
      new ToolMessage({ tool_call_id: one.tool_call_id, content: `Failed with key ${process.env.CRM_KEY}` });
    return { messages: messages.map((one) => (one.status === "error" ? explained(one) : one)) };
  };
  return loop(held, { act });
}
