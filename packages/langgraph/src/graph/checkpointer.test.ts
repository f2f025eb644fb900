import { AIMessage } from "@langchain/core/messages";
import * as langgraph from "@langchain/langgraph";
import fc from "fast-check";
import { expect, it } from "vitest";
import { checkpointersOf } from "./checkpointer.ts";

const newCheckpointer = checkpointersOf(langgraph);

/** Gives a function that reads back a state and a write, both of which hold `value`. */
async function saved(checkpointer, value) {
  const checkpoint = { v: 4, id: "1", ts: "", channel_values: { value }, channel_versions: {}, versions_seen: {} };
  const config = await checkpointer.put({ configurable: { thread_id: "t" } }, checkpoint, { step: 1 });
  await checkpointer.putWrites(config, [["value", value]], "task");
  return () => checkpointer.getTuple(structuredClone(config)).catch(({ name }) => name);
}

function scribbleOn(value, seen = new Set()) {
  if (typeof value !== "object" || value === null || seen.has(value) || ArrayBuffer.isView(value)) return;
  seen.add(value);
  for (const item of value instanceof Map || value instanceof Set ? value.values() : Object.values(value))
    scribbleOn(item, seen);
  if (Array.isArray(value)) value.push("later");
  else if (value instanceof Date) value.setTime(7);
  else if (value instanceof Map || value instanceof Set) value.clear();
  else value.later = true;
}

async function agrees(value) {
  const [read, readOriginal] = [await saved(newCheckpointer(), value), await saved(new langgraph.MemorySaver(), value)];
  scribbleOn(value);
  scribbleOn(await read());
  expect(await read()).toStrictEqual(await readOriginal());
}

it("gives back what LangGraph's own does, whatever is done since to what was saved or read", async () => {
  const key = fc.oneof(fc.string({ maxLength: 3 }), fc.constantFrom("__proto__", "toJSON", "lc", "type", "lg_name"));
  const odd = { withMap: true, withSet: true, withDate: true, withBigInt: true, withBoxedValues: true };
  const plain = { key, withNullPrototype: true, withSparseArray: true, stringUnit: "binary" };
  // Seen as text, since a sparse array may be billions long.
  const isSmall = (value) => !/Array\(\d{3}/.test(fc.stringify(value));
  for (const kinds of [plain, { ...plain, ...odd }])
    await fc.assert(fc.asyncProperty(fc.anything(kinds).filter(isSmall), agrees), { seed: 3, numRuns: 300 });
});

const nested = (depth) => (depth ? { inner: nested(depth - 1) } : "core");
const cycle = { name: "ring" };
cycle.self = [cycle];

it.each([
  ["a message", { messages: [new AIMessage("Hello.")] }],
  ["a Send", [new langgraph.Send("node", { n: 1 })]],
  ["a cycle", cycle],
  ["a deep value", nested(40)],
  ["a function, an error and a pattern", { run() {}, error: new Error("No."), pattern: /a/g }],
  ["a hidden toJSON", [Object.defineProperty({ a: 1 }, "toJSON", { value: () => "short" })]],
  ["a subclass of Array", [new (class extends Array {})(1, 2)]],
])("agrees with it on %s", (_, value) => agrees(value));

it("starts each checkpointer empty", async () => {
  await saved(newCheckpointer(), "first case");
  expect(await newCheckpointer().getTuple({ configurable: { thread_id: "t" } })).toBeUndefined();
});
