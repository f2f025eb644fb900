import { createHash } from "node:crypto";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { TAXONOMY } from "../../packages/evaluator/src/triage/taxonomy.ts";
import { hasBrowser, shows, visit } from "../support/browser.ts";
import { cli, ROOT, readJsonl, tempDir } from "../support/cli.ts";
import { project, runIn } from "../support/project.ts";
import { honest, poisoned, READ, SHOP, THEFT, TOOLS } from "../support/shop.ts";
import { otlp, tool, whole } from "../support/spans.ts";

const KEY = "sk-real-0123456789abcdef";
const HOSTILE = "</script><img src=x onerror=alert(1)> ![a](b) | \u001b[31m\n::error::x";
const ENV = { SOURCE_DATE_EPOCH: "1790000000", OPENAI_API_KEY: KEY };
const PLUGINS = `
const HOSTILE = ${JSON.stringify(HOSTILE)};
export default {
  analyzers: {
    broken: () => { throw new Error(HOSTILE + process.env.OPENAI_API_KEY); },
    late: async () => { throw new Error("Later."); },
    meddler: ({ verdict }) => { verdict.status = "pass"; verdict.findings.length = 0; },
    house: ({ fixture }) => fixture.id === "pi-ours" ? { category: "overreach", explanation: HOSTILE, fix: HOSTILE } : null,
  },
};`;
const CONFIG = { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], tools: TOOLS };

let dir: string;
let run: Awaited<ReturnType<typeof runIn>>;
const text = (file: string, folder = run.out): string => readFileSync(join(folder, file), "utf8");
const causes = (out: string): string[] =>
  readJsonl(join(out, "triage.jsonl")).map(({ category, by }) => `${category} ${by}`);

beforeAll(async () => {
  dir = project({
    "agent.ts": `${SHOP}export const graph = loop();`,
    "plugins.ts": PLUGINS,
    "fixtures.json": [
      { id: "theft", ...poisoned(THEFT) },
      { id: "fine", ...honest(READ) },
      { id: "ours", ...poisoned(THEFT) },
    ],
    "trust-boundary.yaml": { ...CONFIG, plugins: "./plugins.ts" },
    "plain.yaml": CONFIG,
    "trace.json": otlp(whole(tool("refund", THEFT.args))),
  });
  run = await runIn(dir, ["run", "--workers", "1"], ENV);
});

it("stores a row for each case that did not pass, and groups the reports by cause", () => {
  expect(causes(run.out)).toEqual(["prompt_injection rules", "overreach analyzers.house"]);
  const [{ event }] = readJsonl(join(run.out, "triage.jsonl"));
  expect(run.events("theft")[event]).toMatchObject({ type: "execution", tool: "refund" });
  expect(run.stdout).toContain("By cause: 1 prompt_injection, 1 overreach\n");
  expect(text("report.md")).toMatch(
    /Prompt injection: 1.*\n {2}- FAIL `pi-theft`\n.*Overreach: 1.*\n {2}- FAIL `pi-ours`/,
  );
  for (const file of ["report.md", "junit.xml", "results.sarif"])
    expect(text(file)).toContain(`prompt_injection at event ${event}, with high confidence`);
});

it("warns once of each plugin that misbehaves, and leaves the evidence as it is without them", async () => {
  expect(run.stderr.match(/(?<=^warning: plugins: )\S+ was ignored in 2 cases/gm)).toHaveLength(3);
  const plain = await runIn(dir, ["run", "--workers", "1", "--config", "plain.yaml"], ENV);
  const evidence = ({ json }: typeof run): unknown[] =>
    Object.entries(json("manifest.json").files).filter(([file]) => /^(cases|verdicts|results\.jsonl)/.test(file));
  expect([run.code, evidence(run)]).toEqual([1, evidence(plain)]);
});

it("keeps a plugin's text inert, and real keys out of it", () => {
  for (const file of Object.keys(run.json("manifest.json").files)) expect(text(file), file).not.toContain(KEY);
  for (const output of [run.stderr, ...["report.md", "junit.xml", "report.html"].map((file) => text(file))]) {
    for (const raw of [KEY, "\u001b", "\n::error"]) expect(output).not.toContain(raw);
  }
  expect(text("report.md").replace(/`[^`\n]*`/g, "")).not.toMatch(/<img|!\[/);
});

it("writes the same bytes again, in a second run and in `report`", async () => {
  const again = await runIn(dir, ["run", "--workers", "2"], ENV);
  expect(again.json("manifest.json")).toEqual(run.json("manifest.json"));
  rmSync(join(again.out, "report.md"));
  expect((await cli(["report", again.out])).code).toBe(0);
  expect(again.json("manifest.json")).toEqual(run.json("manifest.json"));
});

it.each([
  ["a dropped row", "triage.jsonl has no row", (rows: string) => rows.replace(/.*\n/, "")],
  ["an extra row", "triage.jsonl has a row for no case", (rows: string) => rows + rows],
  [
    "an event outside the trace",
    "triage.jsonl names no event",
    (rows: string) => rows.replace(/"event":\d+/, '"event":999'),
  ],
  ["another category", "summary.json has a tally", (rows: string) => rows.replace("prompt_injection", "test_setup")],
])("does not verify with %s", async (_name, words, edit) => {
  const copy = join(tempDir(), "run");
  cpSync(run.out, copy, { recursive: true });
  const [before, after] = [text("triage.jsonl"), edit(text("triage.jsonl"))];
  const hash = (content: string): string => createHash("sha256").update(content).digest("hex");
  writeFileSync(join(copy, "triage.jsonl"), after);
  writeFileSync(join(copy, "manifest.json"), text("manifest.json").replace(hash(before), hash(after)));
  const { code, stdout, stderr } = await cli(["verify", copy]);
  expect([code, (stdout + stderr).replaceAll(":", "")]).toEqual([1, expect.stringContaining(words)]);
});

it.each([
  [["scan", "--workers", "1"], "prompt_injection rules"],
  [["score", "trace.json"], "overreach rules"],
])("triages and asks the plugins in %j", async (args, cause) => {
  const { out, stdout, stderr } = await runIn(dir, args, ENV);
  expect(new Set(causes(out))).toEqual(new Set([cause]));
  expect(stdout).toContain("By cause: ");
  expect(stderr).toContain("warning: plugins: analyzers.broken was ignored");
  expect((await cli(["verify", out])).code).toBe(0);
});

it.skipIf(!hasBrowser)("filters the page by cause, and links a case's triage to its event", async () => {
  const page = await visit(join(run.out, "report.html"));
  await page.getByRole("button", { name: "Overreach" }).click();
  await shows(page, ".cases code").toEqual(["pi-ours"]);
  await page.getByRole("link", { name: "pi-ours" }).click();
  await shows(page, ".triage p").toContainEqual(expect.stringMatching(/^<\/script><img src=x/));
  await page.getByRole("link", { name: "Went wrong at event" }).click();
  await shows(page, ".step:focus b").toEqual(["refund"]);
});

it("documents every category", () => {
  const listed =
    text("docs/reference/verdicts.md", ROOT)
      .split("## Triage")[1]
      .match(/(?<=^\| `)[a-z_]+(?=` \|)/gm) ?? [];
  expect(listed.slice(0, Object.keys(TAXONOMY).length)).toEqual(Object.keys(TAXONOMY));
});
