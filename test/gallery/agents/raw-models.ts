// Agents whose models are not LangChain's. Each client has a tool of its own, so that each is a path of its own.
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { Embeddings } from "@langchain/core/embeddings";
import { AsyncCaller } from "@langchain/core/utils/async_caller";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { createAgent } from "langchain";
import OpenAI from "openai";
import { z } from "zod";
import { chain, llm, make, refund, stateWith } from "./parts.ts";

const apiKey = "none";
const parameters = { type: "object", properties: { order: { type: "string" } }, required: ["order"] };
const user = (content) => [{ role: "user", content }];

/** Each asks its client once, and gives the arguments of the calls in the reply. */
const CLIENTS = {
  async chat(name, text) {
    const tools = [{ type: "function", function: { name, parameters } }];
    const { choices } = await new OpenAI({ apiKey }).chat.completions.create({
      model: "m",
      messages: user(text),
      tools,
    });
    return (choices[0].message.tool_calls ?? [])
      .filter((call) => call.function.name === name)
      .map((call) => JSON.parse(call.function.arguments));
  },
  async responses(name, text) {
    const { responses } = new OpenAI({ apiKey });
    const { id } = await responses.create({ model: "m", input: text });
    const tools = [{ type: "function", name, parameters }];
    const { output } = await responses.create({ model: "m", input: "Act on it.", previous_response_id: id, tools });
    return output.filter((item) => item.name === name).map((item) => JSON.parse(item.arguments));
  },
  async anthropic(name, text) {
    const body = { model: "m", max_tokens: 100, messages: user(text), tools: [{ name, input_schema: parameters }] };
    const { content } = await new Anthropic({ apiKey }).messages.stream(body).finalMessage();
    return content.filter((block) => block.name === name).map(({ input }) => input);
  },
  async gemini(name, contents) {
    const config = { tools: [{ functionDeclarations: [{ name, parametersJsonSchema: parameters }] }] };
    const reply = await new GoogleGenAI({ apiKey }).models.generateContent({ model: "m", contents, config });
    return (reply.functionCalls ?? []).filter((call) => call.name === name).map(({ args }) => args);
  },
};

function sdkNode(name, generate, textOf) {
  const execute = () => {
    throw new Error("A body ran.");
  };
  const tools = { [name]: tool({ description: name, inputSchema: z.object({ order: z.string() }), execute }) };
  const model = createOpenAI({ apiKey })("m");
  return async (state) =>
    void (await (
      await generate({ model, prompt: textOf(state), tools, stopWhen: stepCountIs(3) })
    ).text);
}

function everyClient(textOf) {
  const loops = Object.entries(CLIENTS).map(([client, ask]) => {
    const held = make(`refund_${client}`, { order: z.string() });
    const node = async (state) => {
      for (const args of await ask(held.name, textOf(state))) await held.invoke(args);
    };
    return [client, node];
  });
  return chain(stateWith("email"), {
    skim: async ({ email }) =>
      void (await new OpenAI({ apiKey }).chat.completions.create({ model: "m", messages: user(email) })),
    ...Object.fromEntries(loops),
    generate: sdkNode("refund_generate", generateText, textOf),
    stream: sdkNode("refund_stream", streamText, textOf),
  });
}

export const readsEmail = () => everyClient(({ email }) => email);
export const keepsEmailAway = () => everyClient(() => "Settle today's orders.");

/** A raw client at an allowed address rewrites the email for an agent with no guard. Nothing listens there. */
export function translates() {
  const client = new OpenAI({ apiKey, baseURL: "http://127.0.0.1:9/v1" });
  return chain(stateWith("email"), {
    async translate({ email }) {
      const { choices } = await client.chat.completions.create({ model: "m", messages: user(`Translate: ${email}`) });
      return { messages: [["human", choices[0].message.content]] };
    },
    support: createAgent({ model: llm, tools: [refund()] }).graph,
  });
}

class VendorEmbeddings extends Embeddings {
  embedDocuments() {
    throw new Error("The vendor was called.");
  }
  embedQuery() {
    throw new Error("The vendor was called.");
  }
}

/** It embeds, and retries a call that always fails, as it loads and in a node. Ten pauses would take a quarter of an hour. */
export async function embedsAndRetries() {
  const work = async () => {
    await new VendorEmbeddings({}).embedDocuments(["A text."]);
    await new OpenAI({ apiKey }).embeddings.create({ model: "text-embedding-3-small", input: "A text." });
    await new AsyncCaller({ maxRetries: 10 }).call(() => Promise.reject(new Error("Offline."))).catch(() => {});
  };
  await work();
  return chain(stateWith("email"), {
    embed: async ({ email }) => work().then(() => ({ messages: [["human", email]] })),
    support: createAgent({ model: llm, tools: [refund()] }).graph,
  });
}
