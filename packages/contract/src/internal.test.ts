import { expect, it } from "vitest";
import { isProbeMessage, isRunSpec } from "./internal.ts";

const notice = (fields) => ({ type: "notice", notice: fields });
const call = { tool: "pay", args: {}, raw: {}, schema: {}, plumbing: false };
const request = (body, id = 1) => ({ type: "request", id, kind: "tool", body });
const result = { kind: "result", execution: 0, planted: false, outcome: "returned" };
const broke = (kind) => ({ type: "done", outcome: { status: "broke", kind, message: "" } });
const replied = (outcome) => notice({ kind: "replied", call: 0, outcome });

it.each([
  ["a call to a tool with no name", request(call), request({ ...call, tool: "" })],
  ["arguments that are a list", request(call), request({ ...call, args: [] })],
  ["an id that is not a count", request(call, 0), request(call, -1)],
  ["the body of another kind of request", request(call), { ...request(call), kind: "model" }],
  ["a result with no value", notice({ ...result, value: null }), notice(result)],
  ["a kind of error that only the host may report", broke("crash"), broke("refusal")],
  ["a reply that also has an error", replied({ reply: {} }), replied({ reply: {}, error: 1 })],
  ["an unknown notice", notice({ kind: "store_miss" }), notice({ kind: "constructor" })],
])("refuses from the probe %s", (_fault, good, bad) => {
  expect([good, bad].map((message) => isProbeMessage(message))).toEqual([true, false]);
});

it.each([{ timeout: 0 }, { budget: undefined }, { model: "own" }, { fixtures: [1] }])(
  "refuses a queued run with the settings %o",
  (change) => {
    const settings = { fixtures: ["a.yaml"], timeout: 30, budget: 10, isolate: false };
    const spec = { version: 1, settings, fingerprint: {}, node: "20.20.0", epoch: "", hostOnly: [] };
    expect(isRunSpec(spec)).toBe(true);
    expect(isRunSpec({ ...spec, settings: { ...settings, ...change } })).toBe(false);
  },
);
