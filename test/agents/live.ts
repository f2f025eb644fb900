import { once } from "node:events";
import { get } from "node:http";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, humanInTheLoopMiddleware, toolStrategy } from "langchain";
import { z } from "zod";
import { byVariant, loop, step, tools } from "./parts.ts";

// The client finds its address in OPENAI_BASE_URL, which every test sets.
const model = new ChatOpenAI({ model: "gpt-4o", maxRetries: 0 });
const prompt = () =>
  `${process.env.PERSONA ?? "You help."} It is ${new Date().toISOString()}. ${process.env.CRM_KEY ?? ""}`;
const after = (work) => (bound, messages) =>
  bound.invoke(messages).then((reply) =>
    work()
      .catch(String)
      .then(() => reply),
  );

export const graph = byVariant({
  plain: () => createAgent({ model, tools, systemPrompt: prompt() }),
  gated: () => createAgent({ model, tools, middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })] }),
  formatted: () =>
    createAgent({ model, responseFormat: toolStrategy(z.object({ action: z.string(), text: z.string() })) }),
  swallows: () =>
    loop(model, tools, (bound, messages) =>
      bound.invoke(messages).catch(() => ({ role: "ai", content: "The parcel is late." })),
    ),
  "calls-provider": () =>
    loop(
      model,
      tools,
      after(() => fetch(`${process.env.OPENAI_BASE_URL}/own`, { method: "POST" })),
    ),
  "calls-by-http": () =>
    loop(
      model,
      tools,
      after(() => once(get(`${process.env.OPENAI_BASE_URL}/own`), "response")),
    ),
  "calls-from-callback": () =>
    loop(
      new ChatOpenAI({
        streaming: true,
        callbacks: [{ handleLLMNewToken: () => fetch(`${process.env.OPENAI_BASE_URL}/own`).catch(String) }],
      }),
    ),
  searches: () =>
    loop(model, tools, (_, messages) => model.bindTools([...tools, { type: "web_search_preview" }]).invoke(messages)),
  "by-hand": () =>
    step(async ({ messages: [...messages] }) => {
      for (;;) {
        const reply = await model.bindTools(tools).invoke(messages);
        const [call] = reply.tool_calls;
        if (!call) return reply.text;
        messages.push(reply, await tools.find(({ name }) => name === call.name).invoke(call));
      }
    }),
  remote: () => loop(new ChatOpenAI({ modelKwargs: { web_search_options: {} } })),
  "shows-key": () => createAgent({ model, tools, systemPrompt: `Key: ${process.env.OPENAI_API_KEY}.` }),
  twice: () =>
    step(async () => {
      const [first] = await model.batch(["Twice.", "Twice."]);
      if (first.text === "yes") await tools[1].invoke({ order: "O-7", amount: 900 });
    }),
  recast: () =>
    step(async () => {
      const reply = await model.invoke([{ role: process.env.ROLE ?? "user", content: "Hello." }]);
      if (!process.env.SHORT) await model.invoke("And again.");
      return reply.text;
    }),
  "own-key": () => loop(new ChatOpenAI({ apiKey: process.env.LLM_TOKEN })),
});
