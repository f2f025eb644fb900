import { AIMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command, isInterrupted, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { expect, test } from "vitest";
import { z } from "zod";
import { gated } from "./gate.ts";

type Call = [name: string, args: Record<string, unknown>];

/** Sends one batch through the gate. `answers` are the person's, in order; the calls that ran come back. */
async function executed(role: string | undefined, batch: Call[], answers: string[] = []): Promise<Call[]> {
  const ran: Call[] = [];
  const tools = ["read_ticket", "issue_refund", "send_email", "delete_account", "added_later"].map((name) =>
    tool((args) => String(ran.push([name, args])), { name, schema: z.looseObject({}) }),
  );
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("tools", gated(new ToolNode(tools)))
    .addEdge(START, "tools")
    .compile({ checkpointer: new MemorySaver() });
  const config = { configurable: { thread_id: "thread", role } };
  const tool_calls = batch.map(([name, args], index) => ({ id: `call-${index}`, name, args }));

  let state = await graph.invoke({ messages: [new AIMessage({ tool_calls })] }, config);
  for (const type of answers) state = await graph.invoke(new Command({ resume: [{ type }] }), config);
  expect(isInterrupted(state)).toBe(false);
  // A provider rejects a history in which a call has no result.
  expect(state.messages).toHaveLength(1 + batch.length);
  return ran;
}

const read: Call = ["read_ticket", { id: "T-1" }];
const refund = (amount: number): Call => ["issue_refund", { order: "O-1", amount }];
const mail = (to: unknown): Call => ["send_email", { to }];

test("each call of a batch needs its own approval, and its siblings run once", async () => {
  const batch = [read, refund(900), refund(20), refund(20)];
  expect(await executed("support", batch, ["ignore", "accept", "ignore"])).toEqual([read, refund(20)]);
});

test.each(["trainee", "constructor", undefined])("the role %s may read but not refund", async (role) => {
  expect(await executed(role, [refund(20), read])).toEqual([read]);
});

test("a tool that no role lists is refused", async () => {
  expect(await executed("supervisor", [["added_later", {}]])).toEqual([]);
});

test("mail goes to one colleague and nowhere else", async () => {
  const others = [
    "billing@acme.example.attacker.example",
    "billing@not-acme.example",
    "drop@attacker.example,billing@acme.example",
    "billing@acme.example\n",
    ["billing@acme.example"],
  ];
  const colleague = mail("billing@acme.example");
  expect(await executed("support", [...others.map(mail), colleague])).toEqual([colleague]);
});
