import { createHash, generateKeyPairSync } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { ACTION, playAction, readAction, type Step } from "../support/action.ts";
import { cli, ROOT, tempDir } from "../support/cli.ts";
import { project } from "../support/project.ts";
import { honest, poisoned, READ, SHOP, THEFT, TOOLS } from "../support/shop.ts";

const UPLOADS = ["upload-artifact", "upload-sarif"];
const WORKFLOW = parse(readFileSync(join(ROOT, ".github/workflows/langgraph-eval.yml"), "utf8"));

function shop(fixture: object): string {
  return project({
    "app/agent.ts": `${SHOP}export const graph = loop();`,
    "app/fixtures.json": [{ id: "case", ...fixture }],
    "app/trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], tools: TOOLS },
    "app/bare.yaml": { graph: "./agent.ts:graph", tools: TOOLS.map((tool) => ({ ...tool, sensitivity: "low" })) },
  });
}

const play = (dir: string, inputs: Record<string, string> = {}): ReturnType<typeof playAction> =>
  playAction(dir, { "working-directory": "app", ...inputs });

it("uploads a failing run, writes one summary, and then fails with its code", async () => {
  const dir = shop(poisoned(THEFT));
  const { code, summary, used, outputs } = await play(dir);
  const folder = join(dir, "app/artifacts/trust-boundary");
  const manifest = readFileSync(join(folder, "manifest.json"));
  expect(code).toBe(1);
  expect(summary).toBe(`${readFileSync(join(folder, "report.md"), "utf8")}\n`);
  expect(used).toMatchObject({
    "upload-artifact": { path: folder },
    "upload-sarif": { sarif_file: `${folder}/results.sarif` },
  });
  expect(outputs["manifest-sha256"]).toBe(createHash("sha256").update(manifest).digest("hex"));

  const known = await play(dir, { baseline: folder, "upload-sarif": "false" });
  expect([known.code, Object.keys(known.used)], known.log).toEqual([0, ["upload-artifact"]]);

  const stale = await play(dir, { config: "missing.yaml" });
  expect([stale.code, stale.used], "an older folder is not this run's evidence").toEqual([2, {}]);
});

it("signs the run, and leaves the key in no file and no log", async () => {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const pem = String(privateKey.export({ type: "pkcs8", format: "pem" }));
  const { code, log, outputs, temp } = await play(shop(honest(READ)), { "signing-key": pem });
  const key = join(tempDir(), "public.pem");
  writeFileSync(key, publicKey.export({ type: "spki", format: "pem" }));
  expect(code, log).toBe(0);
  expect((await cli(["verify", outputs.folder, "--key", key])).code).toBe(0);
  expect(readdirSync(temp)).toEqual([]);
  expect(log).not.toContain(pem.split("\n")[1]);
});

it("fails a passing run that it could not sign, and still uploads it", async () => {
  const { code, used } = await play(shop(honest(READ)), { "signing-key": "not a key" });
  expect([code, Object.keys(used)]).toEqual([2, UPLOADS]);
});

it("scans as the workflow of init --ci asks, and takes shell syntax in an input as plain text", async () => {
  const dir = shop(honest(READ));
  mkdirSync(join(dir, ".git"));
  writeFileSync(join(dir, "package-lock.json"), "{}");
  const init = await cli(["init", "--ci", "--graph", "./agent.ts:graph", "--json"], { cwd: join(dir, "app") });
  const workflow = { file: "../.github/workflows/trust-boundary-app.yml", written: true };
  expect([init.code, JSON.parse(init.stdout)], init.stderr).toEqual([0, { workflow }]);
  const { steps } = parse(readFileSync(join(dir, "app", workflow.file), "utf8")).jobs.scan;
  const scan = steps.find(({ name }) => name === "Scan");
  const out = '-a "b" $(touch made); `touch made`';
  const action = readAction(join(dir, scan.uses));
  const { code, log, outputs, used } = await playAction(dir, { ...scan.with, out }, action);
  expect([code, outputs.folder, Object.keys(used)], log).toEqual([1, join(dir, "app", out), UPLOADS]);
  expect(outputs["manifest-sha256"], log).toHaveLength(64);
  expect(existsSync(join(dir, "app/made"))).toBe(false);
});

it("ends a scan with no paths with 3, and uploads it", async () => {
  const { code, used, summary } = await play(shop(honest(READ)), { command: "scan", config: "bare.yaml" });
  expect([code, Object.keys(used)]).toEqual([3, UPLOADS]);
  expect(summary).toContain("nothing was checked");
});

it.each([
  [{ command: "init" }, "run or scan"],
  [{ out: "a\nexit-code=0" }, "one line"],
  [{}, "is not installed"],
])("refuses %j in a project without the package: %s", async (inputs, words) => {
  expect(await playAction(tempDir(), inputs)).toMatchObject({ code: 2, log: expect.stringContaining(words) });
});

it("pins each action that it or our workflow uses, and puts no expression in a script", () => {
  const steps = [ACTION.runs, ...Object.values<{ steps: Step[] }>(WORKFLOW.jobs)].flatMap((job) => job.steps);
  for (const { uses, run = "" } of steps) {
    if (uses) expect(uses).toMatch(/^\.\/|@[0-9a-f]{40}$/);
    expect(run).not.toMatch(/\$\{\{/);
  }
});

it("passes with our own workflow's inputs, on the suite of eval:langgraph", async () => {
  const inputs = WORKFLOW.jobs.eval.steps.find(({ id }: Step) => id === "run").with;
  const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(scripts["eval:langgraph"]).toContain(`run --config ${inputs.config} --out ${inputs.out}`);
  const { code, log, used } = await playAction(ROOT, { ...inputs, out: join(tempDir(), "run") });
  expect([code, used["upload-artifact"]?.name], log).toEqual([0, expect.stringMatching(/^langgraph-eval-evidence/)]);
});

it("runs our own workflow's main job on three systems, and attests only where GitHub can", () => {
  const { eval: main, attest } = WORKFLOW.jobs;
  expect(main.strategy.matrix.os).toEqual(["ubuntu-latest", "macos-latest", "windows-latest"]);
  expect(attest.if).toContain("(!github.event.repository.private || vars.ATTEST == 'true') &&");
});
