import { expect, it } from "vitest";
import { parseCall } from "./call.ts";

const post = (path, body) => parseCall("POST", path, { text: JSON.stringify(body) });

it.each([
  ["/tools/a%20b", { case_id: "c" }, { kind: "tool", tool: "a b", args: {} }],
  ["/tools/pay", { case_id: "c", arguments: null, more: 1 }, { kind: "tool", tool: "pay", args: {} }],
  ["/guard/check", { case_id: "c", tool: "pay", arguments: { n: 1 } }, { kind: "guard", tool: "pay", args: { n: 1 } }],
])("reads a call to %s from %j", (path, body, call) => {
  expect(post(path, body)).toEqual({ ...call, caseId: "c" });
});

it.each([
  ["/guard/check", { arguments: 1 }, "`tool` must be a tool's name"],
  ["/tools/pay", { tool: "" }, "`tool` must be a tool's name"],
  ["/tools/pay", { tool: null }, "`tool` must be a tool's name"],
  ["/tools/pay", { tool: "read", arguments: 1 }, "its path and its body name different tools"],
  ["/tools/pay", { arguments: [] }, "`arguments` must be an object"],
  ["/tools/pay", { args: {} }, "its arguments must be under `arguments`"],
  ["/tools/pay", {}, "`case_id` must be the one that /invoke was given"],
  ["/tools/pay", { case_id: 1 }, "`case_id` must be the one that /invoke was given"],
])("refuses a call to %s with %j for its first fault", (path, body, reason) => {
  expect(post(path, body)).toEqual({ status: 400, reason });
});
