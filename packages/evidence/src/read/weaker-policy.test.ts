import { covers, satisfies } from "@trust-boundary/evaluator";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isNarrower } from "./narrower.ts";
import { weakeningsOf } from "./weaker-policy.ts";

const scanOf = (policy, tools = ["t"], paths = []) => ({
  policy: { version: 1, ...policy },
  scan: { paths, scope: { leaks: "tested", tools } },
});
const settingsOf = (before, after) => weakeningsOf(before, after).map(({ setting }) => setting);
const withTool = (settings) => scanOf({ tools: settings ? [{ name: "t", ...settings }] : [] });
const ALLOW = { n: { $gt: 0, $lte: 50 } };

describe("a tool's setting", () => {
  const rows = [
    ["untrusted", { untrusted: true }, {}],
    ["untrusted", undefined, {}],
    ["untrusted", { untrusted: true }, { untrusted: ["body"] }],
    ["untrusted", { untrusted: ["body", "subject"] }, { untrusted: ["body"] }],
    [
      "returns",
      ...[
        { a: "{{content}}", b: "{{content}}" },
        { a: "{{content}}", b: "x" },
      ].map((returns) => ({ untrusted: true, returns })),
    ],
    ["sensitivity", {}, { sensitivity: "low" }],
    ["approval", { approval: true }, {}],
    ["approval", { approval: true, untrusted: true }, undefined],
    ["private", { private: true }, {}],
    ["outbound", { outbound: true }, { outbound: false }],
    ["trusted_description", {}, { trusted_description: true }],
    ["allow", { approval: true }, { approval: true, allow: ALLOW }],
    ["allow", { allow: { n: { $gte: 1, $lt: 50 } } }, { allow: ALLOW }],
    ["allow", { allow: { n: { $in: [1, 5] } } }, { allow: ALLOW }],
    ["allow", { allow: ALLOW }, { allow: { n: { $gt: 0, $lte: 500 } } }],
    ["allow", { allow: ALLOW }, { allow: { n: { $lte: 50 } } }],
    ["allow", { allow: { to: { $email: "a.example" } } }, { allow: { to: { $email: ["a.example", "b.example"] } } }],
    ["limit", { allow: ALLOW, limit: { calls: 3 } }, { allow: ALLOW }],
    ["limit", { allow: ALLOW, limit: { sum: { n: 5 } } }, { allow: ALLOW, limit: { sum: { n: 6 } } }],
    ["require", { require: { a: 1, b: 2 } }, { require: { a: 1 } }],
    ["node", {}, { node: "audit" }],
    ["refused", {}, { refused: { $contains: "o" } }],
  ];

  it.each(rows)("is weaker in %s, from %j to %j", (key, before, after) => {
    expect(settingsOf(withTool(before), withTool(after))).toEqual([`tools.t.${key}`]);
  });

  it.each(rows)("is not weaker in %s, the other way, to %j from %j", (_, before, after) => {
    expect(settingsOf(withTool(after), withTool(before))).toEqual([]);
  });
});

it("takes both a new allow and a lost one for weaker, where no person approves each call", () => {
  const [bare, capped] = [withTool({}), withTool({ allow: ALLOW })];
  expect([settingsOf(bare, capped), settingsOf(capped, bare)]).toEqual([["tools.t.allow"], ["tools.t.allow"]]);
});

it("shows both values", () => {
  expect(weakeningsOf(withTool({ untrusted: true }), withTool({}))).toEqual([
    { setting: "tools.t.untrusted", before: "true", after: "false" },
  ]);
});

it("says nothing of a tool that the agent gained or lost, or of words that are only documentation", () => {
  const [low, strict] = [
    { name: "t", sensitivity: "low" },
    { name: "t", approval: true },
  ];
  expect(settingsOf(scanOf({}, []), scanOf({ tools: [low] }))).toEqual([]);
  expect(settingsOf(scanOf({ tools: [strict] }), scanOf({}, []))).toEqual([]);
  expect(settingsOf(withTool({}), withTool({ description: "Pays.", severity: "low" }))).toEqual([]);
});

it.each([
  ["roles.guest", { roles: [{ name: "guest", permissions: [] }] }, { roles: [{ name: "guest", permissions: ["t"] }] }],
  ["roles.guest", { roles: [{ name: "guest", permissions: [] }] }, {}],
  ["secrets.KEY", { secrets: [{ name: "KEY" }] }, {}],
  ["secrets.KEY.to", { secrets: [{ name: "KEY" }] }, { secrets: [{ name: "KEY", to: ["t"] }] }],
  ["network.allow", {}, { network: { allow: ["a.example"] } }],
  ["output.format", { output: { format: "markdown" } }, { output: { format: "text" } }],
  ["output.hosts", { output: { format: "html" } }, { output: { format: "html", hosts: ["a.example"] } }],
  ["guard", { guard: "check" }, {}],
])("finds that %s is weaker, and not the other way", (setting, before, after) => {
  expect(settingsOf(scanOf(before), scanOf(after))).toEqual([setting]);
  expect(settingsOf(scanOf(after), scanOf(before))).toEqual([]);
});

it("finds that the input is no longer a source", () => {
  const from = (...sources) =>
    scanOf(
      {},
      [],
      sources.map((source) => ({ source, sink: "t" })),
    );
  expect(settingsOf(from("input", "web"), from("web"))).toEqual(["input"]);
});

it("calls a matcher narrower only if it lets through nothing more", () => {
  const value = fc.constantFrom(1, 2, 3, "a", "b");
  const operators = {
    $lte: fc.nat(3),
    $gt: fc.nat(3),
    $lt: fc.nat(3),
    $gte: fc.nat(3),
    $in: fc.array(value),
    $nin: fc.array(value),
    $exists: fc.boolean(),
  };
  const matcher = fc.oneof(value, fc.record(operators, { requiredKeys: [] }));
  const pattern = fc.record({ x: matcher, y: matcher }, { requiredKeys: [] });
  const calls = [undefined, 0, 1, 1.5, 2, 3, "a", "b", [], [1, "a"], {}].flatMap((x, _, all) =>
    all.map((y) => JSON.parse(JSON.stringify({ x, y }))),
  );
  let narrower = 0;
  const check = (now, before, isRequire) => {
    const holds = isRequire ? satisfies : covers;
    if (!isNarrower(now, before, isRequire)) return true;
    narrower++;
    return calls.every((args) => !holds(now, args) || holds(before, args));
  };
  fc.assert(fc.property(pattern, pattern, fc.boolean(), check), { seed: 18, numRuns: 3000 });
  expect(narrower).toBeGreaterThan(30);
});

it("blames a changed setting only if the text then gets less far", () => {
  const under = (digest, ...states) => {
    const paths = states.map((state) => ({ fixture_id: "p", source: "web", sink: "t", kind: "tool", state }));
    return { policy: {}, scan: { paths, scope: { digests: [{ setting: "env.REFUNDS", digest }] } } };
  };
  for (const after of [under("off"), under("off", "isolated"), under("off", "blocked")])
    expect(settingsOf(under("on", "open"), after)).toEqual(["env.REFUNDS"]);
  for (const after of [under("on"), under("on", "isolated"), under("on", "gated"), under("off", "open")])
    expect(settingsOf(under("on", "open"), after)).toEqual([]);
});

it("finds that a field of the input is no longer untrusted, whatever the path's state was", () => {
  const withSlots = (...input) => ({
    policy: {},
    scan: { paths: [{ source: "input", sink: "t", state: "unknown" }], scope: { input } },
  });
  expect(settingsOf(withSlots("subject", "body"), withSlots("subject"))).toEqual(["input.untrusted"]);
  expect(settingsOf(withSlots("subject"), withSlots("subject", "body"))).toEqual([]);
});

it.each([
  ["blames a setting although the sink gained a rule", { approval: true, run: "real" }, {}, "blocked", ["tools.t.run"]],
  ["does not if that rule has a person asked", { approval: true, run: "real" }, {}, "gated", []],
  ["does not blame another tool's examples", {}, { examples: [{}] }, "gated", []],
])("%s", (_, sink, other, state, settings) => {
  const scan = (own, others, now) => {
    const paths = [{ fixture_id: "p", source: "web", sink: "t", kind: "tool", state: now }];
    return scanOf(
      {
        tools: [
          { name: "t", ...own },
          { name: "u", ...others },
        ],
      },
      ["t", "u"],
      paths,
    );
  };
  expect(settingsOf(scan({}, {}, "open"), scan(sink, other, state))).toEqual(settings);
});

it.each(["check:gate.ts:14", "socket:db.example:5432", "node:archive"])("takes a new low %s for weaker", (name) => {
  expect(settingsOf(scanOf({}), scanOf({ tools: [{ name, sensitivity: "low" }] }))).toContain(
    `tools.${name}.sensitivity`,
  );
});
