import { AIMessage } from "@langchain/core/messages";
import { Command, MemorySaver } from "@langchain/langgraph";
import { createAgent, FakeToolCallingModel, tool } from "langchain";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { createGuard } from "./index.ts";

const KEY = "sk-4417-canary-0099";
vi.stubEnv("GUARD_TEST_KEY", KEY);
const low = (name, more) => ({ name, sensitivity: "low", ...more });
const policy = {
  answer: "report",
  secrets: ["GUARD_TEST_KEY"],
  tools: [low("read", { untrusted: true }), low("helper"), { name: "wire", approval: true }, { name: "refund" }],
};
const guardWith = (more) => createGuard({ policy, onFailure: "fail_closed", ...more });
const make = (name, body, more) => tool(body, { name, schema: z.looseObject({}), ...more });
const START = { messages: [{ role: "user", content: "Go." }] };

/** A real `createAgent` whose model makes these batches of `[name, args]`, and then stops. */
function agentOf(guard, tools, batches, more) {
  const toolCalls = [
    ...batches.map((batch) => batch.map(([name, args = {}]) => ({ id: crypto.randomUUID(), name, args }))),
    [],
  ];
  return createAgent({
    model: new FakeToolCallingModel({ toolCalls }),
    tools,
    middleware: [guard.middleware()],
    ...more,
  });
}

describe("parallel calls that each need approval", () => {
  const naming = (n) => ({ type: "accept", args: { action: "wire", args: { n } } });
  it.each([
    ["are not all let through by one bare yes", [1, 900], [{ type: "accept" }], []],
    ["are let through where the answer names them", [1, 900], [naming(1)], [1]],
    ["are let through once where they are alike", [5, 5], [naming(5)], [5]],
  ])("%s", async (_, amounts, resume, expected) => {
    const ran = [];
    const batch = amounts.map((n) => ["wire", { n }]);
    const agent = agentOf(guardWith(), [make("wire", ({ n }) => String(ran.push(n)))], [batch], {
      checkpointer: new MemorySaver(),
    });
    const config = { configurable: { thread_id: "thread" } };
    await agent.invoke(START, config);
    await agent.invoke(new Command({ resume }), config);
    expect(ran).toEqual(expected);
  });
});

it("tells the model of a tool's error, as an agent without it would", async () => {
  const { messages } = await agentOf(
    guardWith(),
    [make("read", () => Promise.reject(new Error("404")))],
    [[["read"]]],
  ).invoke(START);
  expect(messages[2]).toMatchObject({ status: "error", content: expect.stringContaining("404") });
});

it("withholds a secret from a tool whose result is the answer", async () => {
  const { messages } = await agentOf(
    guardWith(),
    [make("helper", () => KEY, { returnDirect: true })],
    [[["helper"]]],
  ).invoke(START);
  expect(messages.at(-1).content).toBe("[withheld]");
});

it("passes the taint on to a sub-agent that a tool runs", async () => {
  const guard = guardWith({ unapproved: "block" });
  const refund = vi.fn(() => "Refunded.");
  const helper = make("helper", async () =>
    String((await agentOf(guard, [make("refund", refund)], [[["refund"]]]).invoke(START)).messages.length),
  );
  const tools = [make("read", () => "A ticket."), helper];
  await agentOf(guard, tools, [[["read"]], [["helper"]]]).invoke(START);
  expect(refund).not.toHaveBeenCalled();
  await agentOf(guard, tools, [[["helper"]]]).invoke(START);
  expect(refund).toHaveBeenCalledOnce();
});

it.each([
  ["the policy's answer key", () => ({ report: KEY })],
  ["a Command", () => new Command({ update: { response: KEY } })],
  ["a pair of role and text", () => ({ messages: [["assistant", KEY]] })],
  ["an update that also has a content key", () => ({ content: "A draft.", messages: [new AIMessage(KEY)] })],
  [
    "a structured answer's call",
    () => ({
      structuredResponse: { a: KEY },
      messages: [{ content: "", tool_calls: [{ name: "extract", args: { a: KEY } }] }],
    }),
  ],
])("withholds a secret in %s", async (_, node) => {
  const said = JSON.stringify(await guardWith().answers(node)({ messages: [] }, {}));
  expect([said.includes(KEY), said.includes("[withheld]")]).toEqual([false, true]);
});
