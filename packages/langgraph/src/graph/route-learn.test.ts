import { Runnable } from "@langchain/core/runnables";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { expect, it } from "vitest";
import { z } from "zod";
import { observeGraphRuns } from "./graph-runs.ts";
import { bodyFor } from "./route-body.ts";
import { learnRoute } from "./route-learn.ts";
import { routeOf } from "./route-request.ts";

observeGraphRuns({ Runnable });
const graph = new StateGraph(MessagesAnnotation)
  .addNode("a", () => ({}))
  .addEdge("__start__", "a")
  .compile();
const run = (text) => graph.invoke({ messages: [text.trim()] });
const refuse = () => new Response("Who are you?", { status: 401 });
const Strict = z.strictObject({ prompt: z.string(), sessionId: z.uuid() });

it.each([
  ["POST", async (req) => run((await req.json()).messages[0].parts[0].text), { messages: "uiMessages" }],
  ["POST", async (req) => run((await req.json()).message.parts[0].text), { message: "uiMessage" }],
  ["POST", async (req) => run(Strict.parse(await req.json()).prompt), { prompt: "text", sessionId: "thread" }],
  ["GET", (req) => run(req.nextUrl.searchParams.get("q")), { q: "text" }],
  ["action", async ({ request }) => run((await request.json()).input), { input: "text" }],
  ["default", (req, res) => run(req.body.question).then(res.json), { question: "text" }],
  [
    "POST",
    async (req) => (req.headers.get("X-User-Id") ? run((await req.json()).text) : refuse()),
    { text: "text", "x-user-id": "other" },
  ],
])("learns the request that %s takes (%#)", async (name, handler, form) => {
  expect(await learnRoute(routeOf(handler, name), undefined)).toEqual(expect.objectContaining({ form, graph }));
});

it("sends the config's other fields, and without them says what the handler answered", async () => {
  const handler = async (req) => {
    const { mode, messages } = await req.json();
    return mode === "agent" ? run(messages[0].content) : refuse();
  };
  await expect(learnRoute(routeOf(handler, "POST"), undefined)).rejects.toThrow("It answered 401: Who are you?");
  expect((await learnRoute(routeOf(handler, "POST"), { mode: "agent" })).graph).toBe(graph);
});

it("keeps the caller the same in every thread", () => {
  const form = { text: "text", userId: "other", threadId: "thread" } as const;
  expect(bodyFor(form, { messages: ["Hi"] }, "t2")).toEqual({ text: "Hi", userId: "sample", threadId: "t2" });
});

it("does not take a factory for a handler", () => {
  expect(routeOf((config) => config, "default")).toBeUndefined();
});
