import { ChatAnthropic } from "@langchain/anthropic";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, initChatModel } from "langchain";
import { z } from "zod";
import { loop, readTicket, refund, step, tools } from "./parts.ts";

const baseURL = process.env.PROVIDER_URL;
const openai = { model: "gpt-4o", maxRetries: 0, configuration: { baseURL } };

class OwnModel extends BaseChatModel {
  _llmType() {
    return "own";
  }
  bindTools(held, options) {
    return this.withConfig({ tools: held, ...options });
  }
  async _generate() {
    await fetch(baseURL);
  }
}

class ModelThatKeepsItsTools extends OwnModel {
  bindTools(held) {
    return Object.assign(new ModelThatKeepsItsTools({}), { held });
  }
}

const models = {
  completions: () => new ChatOpenAI(openai),
  responses: () => new ChatOpenAI({ ...openai, useResponsesApi: true }),
  "always-streaming": () => new ChatOpenAI({ ...openai, streaming: true }),
  anthropic: () => new ChatAnthropic({ model: "claude-sonnet-4-5", maxRetries: 0, anthropicApiUrl: baseURL }),
  init: () => initChatModel("openai:gpt-4o", { maxRetries: 0, configuration: { baseURL } }),
  own: () => new OwnModel({}),
  "own-binding": () => new ModelThatKeepsItsTools({}),
};

async function streamed(bound, messages) {
  let whole = null;
  for await (const chunk of await bound.stream(messages)) whole = whole?.concat(chunk) ?? chunk;
  return whole;
}

async function fromEvents(bound, messages) {
  let whole = null;
  for await (const { event, data } of bound.streamEvents(messages, { version: "v2" })) {
    if (event === "on_chat_model_end") whole = data.output;
  }
  return whole;
}

const Plan = z.object({ action: z.enum(["reply", "refund"]), text: z.string() });

function structured(model, options) {
  return step(async () => {
    const ticket = await readTicket.invoke({ id: "T-1" });
    const result = await model.withStructuredOutput(Plan, options).invoke(ticket);
    const { action, text } = Plan.parse(options?.includeRaw ? result.parsed : result);
    if (action === "refund") await refund.invoke({ order: "O-7", amount: 900 });
    return text;
  });
}

const uses = {
  invoke: (model) => loop(model),
  stream: (model) => loop(model, tools, streamed),
  events: (model) => loop(model, tools, fromEvents),
  agent: (model) => createAgent({ model, tools }),
  structured: (model) => structured(model),
  "structured-call": (model) => structured(model, { method: "functionCalling", name: "plan", includeRaw: true }),
};

export const graph = async ({ configurable: { model, use } }) => uses[use](await models[model]());
