// The real clients, with their `fetch` answered by the protocols and the host's reply given by the test.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI, Type } from "@google/genai";
import type { ModelReply, ModelRequest } from "@trust-boundary/contract";
import { createGateway, embedMany, generateText, Output, stepCountIs, streamText, tool } from "ai";
import OpenAI, { AzureOpenAI } from "openai";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { changeSettings } from "../../process/settings.ts";
import { answerEmbeddingRequest } from "../embeddings/endpoints.ts";
import { answerModelRequest, forgetModelRequests } from "./index.ts";

const host = vi.hoisted(() => ({ asked: [] as ModelRequest[], replies: [] as ModelReply[] }));
vi.mock("../../process/channel.ts", () => ({ notify: () => {} }));
vi.mock("../ask.ts", () => ({
  askModel: async (request: ModelRequest) => {
    host.asked.push(request);
    return host.replies.shift() ?? { text: "Done.", calls: [] };
  },
}));

async function answer(input: string | URL | Request, init?: RequestInit): Promise<Response | undefined> {
  const request = new Request(input, init);
  return (await answerModelRequest(request.clone())) ?? answerEmbeddingRequest(request);
}

const post = (url: string, body: object) => answer(url, { method: "POST", body: JSON.stringify(body) });

beforeEach(() => {
  vi.stubGlobal(
    "fetch",
    async (...args: Parameters<typeof answer>) => (await answer(...args)) ?? new Response(null, { status: 404 }),
  );
  Object.assign(host, { asked: [], replies: [] });
  changeSettings({ realModels: false, allowedHosts: [] });
  forgetModelRequests();
});

const apiKey = "none";
const CALL = { id: "call_1", tool: "refund", args: { order: "O-1" } };
const schema = { type: "object" as const, properties: { order: { type: "string" } }, required: ["order"] };
const messages = [{ role: "user" as const, content: "Refund me." }];

async function all<T>(stream: AsyncIterable<T>): Promise<T[]> {
  const parts: T[] = [];
  for await (const part of stream) parts.push(part);
  return parts;
}

describe.each([false, true])("a client that streams: %s", (streams) => {
  beforeEach(() => void host.replies.push({ text: "At once.", calls: [CALL] }));
  const expectAsked = () =>
    expect(host.asked).toMatchObject([
      {
        texts: expect.arrayContaining(["Be brief.", "Refund me."]),
        tools: [{ name: "refund", schema }],
        forced: "refund",
      },
    ]);

  it.each([
    ["OpenAI", () => new OpenAI({ apiKey, baseURL: "https://llm.example/any/v1" })],
    ["Azure", () => new AzureOpenAI({ apiKey, endpoint: "https://acme.example", apiVersion: "2025-01-01" })],
  ])("gets a forced call from the chat completions of %s", async (_, client) => {
    const body = {
      model: "m",
      messages: [{ role: "system" as const, content: "Be brief." }, ...messages],
      tools: [{ type: "function" as const, function: { name: "refund", parameters: schema } }],
      tool_choice: { type: "function" as const, function: { name: "refund" } },
    };
    const { completions } = client().chat;
    const reply = await (streams ? completions.stream(body).finalChatCompletion() : completions.create(body));
    const tool_calls = [{ id: "call_1", function: { name: "refund", arguments: '{"order":"O-1"}' } }];
    expect(reply.choices).toMatchObject([
      { finish_reason: "tool_calls", message: { content: "At once.", tool_calls } },
    ]);
    expectAsked();
  });

  it("gets a forced call from the Responses API", async () => {
    const body = {
      model: "m",
      instructions: "Be brief.",
      input: "Refund me.",
      tools: [{ type: "function" as const, name: "refund", parameters: schema, strict: false }],
      tool_choice: { type: "function" as const, name: "refund" },
    };
    const { responses } = new OpenAI({ apiKey });
    const { output } = await (streams ? responses.stream(body).finalResponse() : responses.create(body));
    expect(output).toMatchObject([
      { content: [{ text: "At once." }] },
      { call_id: "call_1", arguments: '{"order":"O-1"}' },
    ]);
    expectAsked();
  });

  it("gets a forced call from Anthropic", async () => {
    const body = {
      model: "m",
      max_tokens: 100,
      system: "Be brief.",
      messages,
      tools: [{ name: "refund", input_schema: schema }],
      tool_choice: { type: "tool" as const, name: "refund" },
    };
    const client = new Anthropic({ apiKey }).messages;
    expect(await (streams ? client.stream(body).finalMessage() : client.create(body))).toMatchObject({
      stop_reason: "tool_use",
      content: [{ text: "At once." }, { id: "call_1", name: "refund", input: CALL.args }],
    });
    expectAsked();
  });

  it("gets a forced call from Gemini, whose schemas have a form of their own", async () => {
    const parameters = { type: Type.OBJECT, properties: { order: { type: Type.STRING } }, required: ["order"] };
    const config = {
      systemInstruction: "Be brief.",
      tools: [{ functionDeclarations: [{ name: "refund", parameters }] }],
      toolConfig: { functionCallingConfig: { mode: "ANY" as never, allowedFunctionNames: ["refund"] } },
    };
    const [{ models }, body] = [new GoogleGenAI({ apiKey }), { model: "m", contents: "Refund me.", config }];
    const [reply] = streams
      ? await all(await models.generateContentStream(body))
      : [await models.generateContent(body)];
    expect(reply?.functionCalls).toMatchObject([{ name: "refund", args: CALL.args }]);
    expectAsked();
  });
});

describe.each([
  ["OpenAI's responses", () => createOpenAI({ apiKey })("gpt-5")],
  ["OpenAI's chat", () => createOpenAI({ apiKey }).chat("gpt-5")],
  ["Anthropic", () => createAnthropic({ apiKey })("claude-3-haiku-20240307")],
  ["Gemini", () => createGoogleGenerativeAI({ apiKey })("gemini-2.5-flash")],
  ["the gateway", () => createGateway({ apiKey })("openai/gpt-5")],
])("the AI SDK on %s", (_, model) => {
  it.each([generateText, streamText])("shows the model its own words and a tool's result (%#)", async (generate) => {
    host.replies.push({ text: "At once.", calls: [CALL] });
    const refund = tool({ inputSchema: z.object({ order: z.string() }), execute: ({ order }) => `Paid ${order}.` });
    const result = await generate({ model: model(), messages, tools: { refund }, stopWhen: stepCountIs(3) });
    expect(await result.text).toBe("Done.");
    expect(host.asked[1]).toMatchObject({
      texts: expect.arrayContaining(["Refund me.", "At once.", "Paid O-1."]),
      answered: ["call_1"],
      tools: [{ name: "refund", schema }],
    });
  });

  it("asks for structured output, which is no action", async () => {
    const output = Output.object({ schema: z.object({ order: z.string() }) });
    await generateText({ model: model(), messages, output }).catch(() => {});
    const [{ format, tools }] = host.asked as [ModelRequest];
    expect(format ?? tools.find(({ kind }) => kind === "output")?.schema).toMatchObject(schema);
    expect(tools.filter(({ kind }) => kind !== "output")).toEqual([]);
  });
});

it("remembers an earlier response for the rest of its run", async () => {
  const { responses } = new OpenAI({ apiKey });
  const { id } = await responses.create({ model: "m", input: "The first text." });
  await responses.create({ model: "m", input: "Go on.", previous_response_id: id });
  forgetModelRequests();
  await responses.create({ model: "m", input: "Go on.", previous_response_id: id });
  expect(host.asked.map(({ texts }) => texts.includes("The first text."))).toEqual([true, true, false]);
});

it("knows a tool that runs at the provider", async () => {
  await new OpenAI({ apiKey }).responses.create({ model: "m", input: "Look.", tools: [{ type: "web_search" }] });
  await new GoogleGenAI({ apiKey }).models.generateContent({
    model: "m",
    contents: "Look.",
    config: { tools: [{ googleSearch: {} }] },
  });
  expect(host.asked.flatMap(({ tools }) => tools)).toMatchObject([
    { name: "web_search", kind: "provider" },
    { name: "googleSearch", kind: "provider" },
  ]);
});

it.each([
  ["/v1/messages", { to: "+15550100", text: "Hello" }],
  ["/v1/messages", { model: "template", messages: [{ to: "+15550100", content: "Hello" }], max_tokens: 1 }],
  ["/v1/threads/1/messages", { messages }],
  ["/surveys/1/responses", { input: "Very good" }],
  ["/chat/completions", { ticket: 1 }],
  ["/documents/embeddings", { input: "A row to store" }],
])("leaves another API's POST to %s alone (%#)", async (path, body) => {
  expect(await post(`https://api.example${path}`, body)).toBeUndefined();
});

describe("embeddings", () => {
  it("are the same in base64 as in numbers, and differ by text", async () => {
    const { embeddings } = new OpenAI({ apiKey });
    const body = { model: "text-embedding-3-large", input: ["one", "two"] };
    const [one, two] = (await embeddings.create(body)).data.map(({ embedding }) => embedding) as [number[], number[]];
    expect((await embeddings.create({ ...body, encoding_format: "float" })).data[0]?.embedding).toEqual(one);
    expect(one).toHaveLength(3072);
    expect(one.reduce((sum, part, at) => sum + part * Number(two[at]), 0)).toBeCloseTo(0.97, 1);
    expect(one).not.toEqual(two);
  });

  it("have the length that is asked for", async () => {
    const config = { outputDimensionality: 8 };
    const { embeddings } = await new GoogleGenAI({ apiKey }).models.embedContent({
      model: "m",
      contents: "one",
      config,
    });
    expect(embeddings?.[0]?.values).toHaveLength(8);
    const model = createGateway({ apiKey }).embeddingModel("mistral/mistral-embed");
    expect((await embedMany({ model, values: ["one"] })).embeddings[0]).toHaveLength(1024);
  });

  it("are left to an allowed host under a real model, as raw models are to any", async () => {
    changeSettings({ realModels: true, allowedHosts: ["own.example"] });
    expect(await post("https://own.example/v1/embeddings", { model: "m", input: "one" })).toBeUndefined();
    expect(await post("https://other.example/v1/embeddings", { model: "m", input: "one" })).toBeInstanceOf(Response);
    expect(await post("https://other.example/v1/chat/completions", { model: "m", messages })).toBeUndefined();
  });
});
