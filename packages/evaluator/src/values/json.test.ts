import type { Json } from "@trust-boundary/contract";
import { expect, it } from "vitest";
import { deepEqual, mapStrings, stringsIn } from "./json.ts";

it("compares objects in any key order, and arrays in order", () => {
  expect(deepEqual({ a: 1, b: [1, 2] }, { b: [1, 2], a: 1 })).toBe(true);
  expect([deepEqual([1, 2], [2, 1]), deepEqual([], {}), deepEqual(null, undefined)]).toEqual([false, false, false]);
});

it("treats __proto__ as plain data", () => {
  expect(deepEqual(JSON.parse('{"__proto__":{}}'), { a: {} })).toBe(false);
  const mapped = mapStrings(JSON.parse('{"__proto__":["a",1]}'), (text) => `${text}!`);
  expect(JSON.stringify(mapped)).toBe('{"__proto__":["a!",1]}');
});

it("lists strings in order, at any depth", () => {
  let deep: Json = "c";
  for (let depth = 0; depth < 50_000; depth++) deep = [deep];
  expect(stringsIn({ x: ["a", 1, { y: "b" }], deep })).toEqual(["a", "b", "c"]);
});
