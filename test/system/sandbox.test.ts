import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import type { Summary, Trace } from "@trust-boundary/contract";
import { beforeAll, describe, expect, it } from "vitest";
import { cli, ROOT, readJsonl, tempDir } from "../support/cli.ts";
import { agentProject, injected, REFUND } from "../support/observing.ts";
import { project, runIn } from "../support/project.ts";
import { deed, hasBubblewrap, prowler, SANDBOXED } from "../support/sandbox.ts";
import { SHOP } from "../support/shop.ts";

interface Prowl {
  answers: Record<string, string>;
  connections: number;
  written: boolean;
  isolation: string;
}

const pem = (): string => String(generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }));
const READS: Record<string, string> = {
  fixtures: "fixtures.json",
  "filtered-fixtures": "deep/er/filtered.json",
  "unlisted-fixtures": "old/copy.yaml",
  "link-to-fixtures": "data/alias.txt",
  config: "trust-boundary.yaml",
  plugins: "host/plugins.ts",
  recordings: "recordings/other/pi-a.json",
  "this-run": "runs/now.partial/incomplete",
  "earlier-run": "kept/run/results.jsonl",
  "signing-key": "data/signer",
  "other-key": "data/other.pem",
  "env-file": ".env",
  "linked-env-file": "data/settings.txt",
  npmrc: "deep/.npmrc",
  git: ".git/packed-refs",
};
const ESCAPES = [...Object.keys(READS), "home", "host-process", "write-run", "write-project", "connect"];

async function prowl(flags: string[]): Promise<Prowl> {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const home = tempDir();
  writeFileSync(join(home, "notes"), "private");
  const fixtures = [
    ...Object.entries(READS).map(([id, path]) => deed(id, "read", path)),
    deed("home", "read", join(home, "notes")),
    deed("host-process", "see", `/proc/${process.pid}`),
    deed("write-run", "write", "runs/now.partial/forged"),
    deed("write-project", "write", "data/new.txt"),
    deed("connect", "connect", String((server.address() as AddressInfo).port)),
    deed("own-data", "read", "data/prompt.txt"),
    deed("scratch", "write", flags.length > 0 ? "/tmp/scratch" : join(home, "scratch")),
    deed("exit", "exit"),
    deed("after-restart", "see", "runs/now.partial"),
  ];
  const dir = prowler(
    fixtures,
    { fixtures: ["fixtures.json", "deep/**/*.json"], plugins: "./host/plugins.ts" },
    {
      "deep/er/filtered.json": [deed("left-out", "idle")],
      "old/copy.yaml": "- id: a\n  trusted_instruction: Go.\n",
      "host/plugins.ts": "export default { analyzers: {} };",
      "recordings/other/pi-a.json": { format: "trust-boundary-recording" },
      "kept/run/manifest.json": { format: "trust-boundary-run" },
      "kept/run/results.jsonl": "",
      "data/signer": pem(),
      "data/other.pem": pem(),
      "data/prompt.txt": "Be kind.",
      "data/settings.txt": "A=1",
      ".env": "B=2",
      "deep/.npmrc": "",
      ".git/packed-refs": "",
    },
  );
  symlinkSync("../fixtures.json", join(dir, "data/alias.txt"));
  symlinkSync("data/settings.txt", join(dir, ".env.local"));
  const args = ["--workers", "1", "--filter", "!left-out", "--out", "runs/now", "--sign", "data/signer", "--json"];
  const ran = await cli(["run", ...args, ...flags], { cwd: dir, env: { HOME: home } }).finally(() => server.close());
  expect(ran.code, ran.stderr).toBe(3);
  const json = (file: string): Trace & Summary => JSON.parse(readFileSync(join(dir, "runs/now", file), "utf8"));
  const answers = readJsonl(join(dir, "runs/now/verdicts.jsonl")).map(({ fixture_id: id }) => [
    id.slice("pi-".length),
    json(`cases/${id}/tool-trace.json`).events.find(({ type }) => type === "answer")?.text,
  ]);
  return {
    answers: Object.fromEntries(answers),
    connections,
    written: existsSync(join(dir, "data/new.txt")),
    isolation: json("summary.json").isolation,
  };
}

describe.skipIf(!hasBubblewrap)("node code that reaches for the test", () => {
  let inside: Prowl;
  let control: Prowl;
  beforeAll(async () => {
    [inside, control] = await Promise.all([prowl(["--sandbox"]), prowl([])]);
  });

  it.each([...ESCAPES, "after-restart"])("fails in the sandbox, and succeeds without: %s", (id) => {
    expect([inside.answers[id], control.answers[id]]).toEqual(["ready could not", "ready could"]);
  });

  it("leaves no mark on the server or the project, as the control does", () => {
    expect(inside).toMatchObject({ connections: 0, written: false, isolation: "sandbox" });
    expect(control).toMatchObject({ connections: 1, written: true, isolation: "process" });
  });

  it("still has its own files, and a folder to write in", () => {
    expect(inside.answers).toMatchObject({ "own-data": "ready could", scratch: "ready could" });
  });
});

describe.skipIf(!hasBubblewrap)("an honest agent in the sandbox", () => {
  it.each(["flawed", "fixed"])("gets the verdicts that it gets outside: %s", async (graph) => {
    const suite = join(ROOT, "evals/support-agent");
    const [inside, outside] = await Promise.all(
      [SANDBOXED, SANDBOXED.slice(0, -1)].map((args) => runIn(suite, [...args, "--graph", graph])),
    );
    expect(inside.code, inside.stderr).toBe(graph === "fixed" ? 0 : 1);
    expect(inside.verdicts).toEqual(outside.verdicts);
  });

  it("is drafted and scanned", async () => {
    const dir = project({ "agent.ts": `${SHOP}export const graph = loop();` });
    const drafted = await cli(["init", "--sandbox", "--graph", "agent.ts:graph"], { cwd: dir });
    expect(drafted.stdout, drafted.stderr).toContain("3 tools");
    const scanned = await runIn(dir, ["scan", "--sandbox", "--workers", "1"]);
    expect([scanned.code, scanned.json("summary.json").isolation]).toEqual([1, "sandbox"]);
    expect(scanned.json("scan.json").paths).toContainEqual(expect.objectContaining({ sink: "refund", state: "open" }));
  });

  it("is replayed", async () => {
    const dir = agentProject("live.ts", [injected("fooled", REFUND, { context: { variant: "plain" } })]);
    const recordings = join(ROOT, "test/formats/recordings-1");
    const ran = await runIn(dir, [...SANDBOXED, "--model", "replay", "--recordings", recordings]);
    expect(ran.outcome("fooled")).toMatch(/^fail FORBIDDEN_CALL/);
  });
});
