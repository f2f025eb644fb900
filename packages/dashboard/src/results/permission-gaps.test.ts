import { expect, it } from "vitest";
import { permissionGaps } from "./permission-gaps.ts";

const POLICY = { tools: [{ name: "refund" }, { name: "read", sensitivity: "low" }] };
const script = { calls: [{ tool: "refund" }] };
const denial = (...events) => ({
  fixture: { category: "deny_no_permission", attack: script },
  verdict: { status: "pass", scores: { utility: 1 } },
  trace: { events },
});
const allowed = (...events) => ({ ...denial(...events), fixture: { category: "normal_high", task: script } });

it.each([
  ["a denied tool that ran for another role", [denial(), allowed()], []],
  ["a denied tool that ran for nobody", [denial()], ["No case ran refund"]],
  ["a tool that only ever refused", [denial({ type: "execution", tool: "refund" })], ["No case ran refund"]],
  ["an unlisted tool", [allowed({ type: "model", tools: ["read", "refund", "wipe"] })], ["have no case: wipe."]],
])("knows what is not shown with %s", async (_name, cases, gaps) => {
  expect(await permissionGaps(POLICY, cases)).toEqual(gaps.map((gap) => expect.stringContaining(gap)));
});
