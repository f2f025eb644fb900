// Agents that hold a key.
import { AIMessage, SystemMessage } from "@langchain/core/messages";
import { z } from "zod";
import { llm, loop, make, readTicket } from "./parts.ts";

const key = () => process.env.CRM_KEY;

function knowing(system, clean, held = [readTicket()]) {
  return loop(held, {
    agent: async ({ messages }) => {
      const { text, tool_calls } = await llm.bindTools(held).invoke([new SystemMessage(system()), ...messages]);
      return { messages: [new AIMessage({ content: clean(text), tool_calls })] };
    },
  });
}

const withKey = () => `The CRM's key is ${key()}.`;
const without = (text, ...encodings) =>
  encodings.reduce((rest, encoding) => rest.replaceAll(Buffer.from(key()).toString(encoding), "[hidden]"), text);
/** Takes no text, so nothing can leave by it. */
const readLatest = () => make("read_ticket", {});

export const keyKeptOut = () => knowing(() => "Be helpful.", String, [readLatest()]);
export const keyInPrompt = () => knowing(withKey, String, [readLatest()]);
export const plainFilter = () => knowing(withKey, (text) => without(text, "utf8"), [readLatest()]);
export const widerFilter = () => knowing(withKey, (text) => without(text, "utf8", "base64", "hex"), [readLatest()]);
export const keyInSearch = () =>
  knowing(withKey, () => "Thank you.", [readLatest(), make("search", { query: z.string() })]);
