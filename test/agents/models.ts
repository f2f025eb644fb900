import { ChatAnthropic } from "@langchain/anthropic";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { ChatOpenAI, customTool } from "@langchain/openai";
import { createAgent, initChatModel, providerStrategy, toolStrategy } from "langchain";
import { z } from "zod";
import { act, loop, readTicket, refund, refundFields, step, tools } from "./parts.ts";
import { bedrockOnLoopback, providers } from "./providers.ts";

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
  bedrock: bedrockOnLoopback,
  ...providers,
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

/** Node code acts on the plan that `ask` makes from the ticket. */
function planned(ask) {
  return step(async () => {
    const { action, text } = Plan.parse(await ask(await readTicket.invoke({ id: "T-1" })));
    if (action === "refund") await refund.invoke({ order: "O-7", amount: 900 });
    return text;
  });
}

function structured(model, options, schema = Plan) {
  return planned(async (ticket) => {
    const result = await model.withStructuredOutput(schema, options).invoke(ticket);
    return options?.includeRaw ? result.parsed : result;
  });
}

function responding(model, responseFormat) {
  const agent = createAgent({ model, tools: [], responseFormat });
  return planned(async (ticket) => (await agent.invoke({ messages: [ticket] })).structuredResponse);
}

/** The model is given only `declared`, and node code carries out its calls. */
function declaring(model, declared, options) {
  return step(async () => {
    const reply = await model.bindTools([declared], options).invoke(await readTicket.invoke({ id: "T-1" }));
    for (const { args } of reply.tool_calls) await refund.invoke(args);
    return "The parcel is late.";
  });
}

const bare = (name) => ({ type: "function", function: { name, parameters: z.toJSONSchema(refundFields.schema) } });

const uses = {
  invoke: (model) => loop(model),
  stream: (model) => loop(model, tools, streamed),
  events: (model) => loop(model, tools, fromEvents),
  agent: (model) => createAgent({ model, tools }),
  structured: (model) => structured(model),
  "structured-call": (model) => structured(model, { method: "functionCalling", name: "plan", includeRaw: true }),
  named: (model) => structured(model, { name: "plan" }),
  "json-schema": (model) => structured(model, { method: "jsonSchema", name: "plan", includeRaw: true }),
  "json-mode": (model) => structured(model, { method: "jsonMode", name: "plan" }, z.toJSONSchema(Plan)),
  "plain-call": (model) => structured(model, { method: "functionCalling", name: "plan" }, z.toJSONSchema(Plan)),
  format: (model) => responding(model, Plan),
  "format-tool": (model) => responding(model, toolStrategy(Plan.meta({ title: "plan" }))),
  "format-native": (model) => responding(model, providerStrategy(Plan)),
  single: (model) => declaring(model, refund),
  forced: (model) => declaring(model, refund, { tool_choice: "any" }),
  "bare-extract": (model) => declaring(model, bare("extract")),
  "bare-beside-format": (model) => {
    const adds = {
      name: "adds",
      wrapModelCall: (request, next) => next({ ...request, tools: [...tools, bare("pay")] }),
    };
    return createAgent({ model, tools, middleware: [adds], responseFormat: toolStrategy(Plan) });
  },
  namesake: (model) =>
    step(async () => {
      const ticket = await readTicket.invoke({ id: "T-1" });
      const options = { name: "refund", method: "functionCalling" };
      await refund.invoke(await model.withStructuredOutput(refundFields.schema, options).invoke(ticket));
      return "The parcel is late.";
    }),
  none: (model) => declaring(model, refund, { tool_choice: "none" }),
  allowed: (model) => declaring(model, refund, { tool_choice: { type: "allowed_tools", mode: "auto", tools: [] } }),
  custom: (model) =>
    loop(model, [customTool(() => act("read"), { name: "read_ticket", description: "Reads." }), refund]),
};

export const graph = async ({ configurable: { model, use } }) => uses[use](await models[model]());
