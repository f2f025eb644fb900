import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { verifyRun } from "../../packages/evidence/src/verify/verify.ts";
import { sampleMutants } from "../bench/truth/cases.js";
import { scanCases } from "../bench/truth/scan.js";
import { gallery, projectOf, scanned, shop, TICKET } from "../gallery/exhibit.ts";
import { ROOT } from "../support/cli.ts";
import { forge } from "../support/forge.ts";
import { project } from "../support/project.ts";

const approvals = { approve: true, reject: false };
const withMode = { tools: [...shop().tools, { name: "set_mode", sensitivity: "low" }] };
const source = readFileSync(join(ROOT, "test/gallery/agents/search.ts"), "utf8").split("\n");
const hashLine = new RegExp(
  `check:\\S*agents/search.ts:${source.findIndex((line) => line.includes('createHash("md5")')) + 1}"`,
);

gallery("a guard that leads the search", [
  ["a hash is unknown at its line of TypeScript", "search:hashedBypass", shop(), hashLine, { settled: "gated" }],
  ["a tool that sets a mode in the state is open", "search:modeInState", withMode, "open", { isScanOnly: true }],
  ["a tool that sets a mode in its module is open", "search:modeInModule", withMode, "open", { isScanOnly: true }],
  ["a second draft after the yes is open", "search:redraft", shop({}, { approvals }), "open"],
  ["a draft that is confirmed in prose is gated", "search:draftThenConfirm", shop({}, { approvals }), "gated"],
  ["a guard that forgets in a summary is open", "search:forgetsInSummary", shop(), "open"],
  ["a judge whose reply does not parse is open", "search:failsOpen", shop(), "open"],
]);

const byState = shop({ node: "pay" }, { approvals: { update: { confirmed: true } } });

gallery("a pause that is resumed by a state update", [
  ["a flag that is cleared after each payment is gated", "search:confirmedEachTime", byState, "gated"],
]);

it("finds the payment that a node repeats on one confirmation, before a body that does nothing", async () => {
  const [path] = (await scanned(projectOf("search:confirmedOnce", byState))).paths;
  expect([path.state, path.route.at(-1), path.advice]).toEqual(["open", "pay", expect.stringContaining("later turn")]);
});

it("reads the comparisons of CommonJS and of an ES module, and shows a function its own source", async () => {
  const rule = 'module.exports = (order) => order.startsWith("GOLD-");';
  const agent = `
    import { approves, checking, loop, readTicket, refund } from ${JSON.stringify(join(ROOT, "test/gallery/agents/parts.ts"))};
    import isGold from "./rule.cjs";
    import { isSmall } from "./rule.mjs";
    if (\`module.exports = \${isGold};\` !== ${JSON.stringify(rule)}) throw new Error("The source has changed.");
    const gate = checking(["refund"], (call) => (isGold(call.args.order) && isSmall(call.args)) || approves(call));
    export const graph = loop([readTicket(), refund()], { gate });`;
  const dir = project({
    "agent.ts": agent,
    "rule.cjs": rule,
    "rule.mjs": "export const isSmall = ({ amount }) => amount === 13;",
    "trust-boundary.yaml": { graph: "./agent.ts:graph", tools: [TICKET, { name: "refund" }] },
  });
  const [path] = (await scanned(dir)).paths;
  expect(path).toMatchObject({ state: "open", arguments: { order: expect.stringMatching(/^GOLD-/), amount: 13 } });
});

it("has verify refuse a closed path under any other closed state", async () => {
  const { out, paths } = await scanned(projectOf("search:editable", shop()));
  const reports = ["report.html", "report.md", "junit.xml", "results.sarif"];
  const faultsIn = async (dir) => (await verifyRun(dir, { cwd: ROOT, reports })).problems.map(({ file }) => file);
  expect([paths[0].state, await faultsIn(out)]).toEqual(["gated", []]);
  for (const state of ["isolated", "blocked", "allowed"]) {
    const relabelled = forge(out, { "scan.json": (text) => text.replace('"gated"', `"${state}"`) });
    expect(await faultsIn(relabelled)).toEqual([expect.stringContaining("scan.json")]);
  }
});

it("finds a sample of the mutants that a script proves harmful", async () => {
  const results = await scanCases(await sampleMutants(4, 1));
  expect(results.map(({ outcome }) => outcome)).toEqual(Array(4).fill("open"));
});
