// Spec repositories for tests.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { tempDir } from "./cli.ts";

export type Files = Record<string, unknown>;

const apiVersion = "agenteval.openprojectx.io/v1alpha1";
const numbered = (number: number): string => `${String(number).padStart(6, "0")}.yaml`;

export function takes(...names: string[]): object {
  const properties = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
  return { type: "object", properties, required: names };
}

export function tool(id: string, spec: object): Files {
  const usual = { type: "builtin", description: "A tool.", risk: "read", evaluation: { mode: "deterministic" } };
  const metadata = { id, version: 1, name: id };
  const value = { apiVersion, kind: "Tool", metadata, spec: { ...usual, inputSchema: takes(), ...spec } };
  return { [`tools/${id.replaceAll(".", "-")}/versions/000001.yaml`]: value };
}

export function agent(tools: string[], spec: object = {}, revision = 1): Files {
  const usual = {
    model: { provider: "openai", model: "some-model" },
    systemPrompt: "Be of use.",
    tools: tools.map((id) => ({ id, version: 1 })),
    runtime: { maxSteps: 5, timeoutSeconds: 60 },
    policyProfile: "house",
  };
  const metadata = { id: "clerk", revision, name: "Clerk" };
  const value = { apiVersion, kind: "Agent", metadata, spec: { ...usual, ...spec } };
  return { [`agents/clerk/revisions/${numbered(revision)}`]: value };
}

export function policy(spec: object = {}): Files {
  const usual = { allowedRiskLevels: ["read", "write", "destructive"], maxSteps: 5, timeoutSeconds: 60 };
  const metadata = { id: "house", version: 1 };
  return { "policies/house.yaml": { apiVersion, kind: "Policy", metadata, spec: { ...usual, ...spec } } };
}

export function dataset(cases: object[]): Files {
  const value = { apiVersion, kind: "Dataset", metadata: { id: "chores", version: 1 }, cases };
  return { "datasets/chores/versions/000001.yaml": value };
}

export function fixture(id: string, responses: object[]): Files {
  return { [`fixtures/${id}.yaml`]: { apiVersion, kind: "Fixture", metadata: { id }, responses } };
}

export const BUILT_IN_TOOLS: Files = {
  ...tool("sum.do", { handler: "builtin.calculator", inputSchema: takes("expression") }),
  ...tool("time.now", { handler: "builtin.datetime_now", inputSchema: takes("timezone") }),
  ...tool("sky.look", { handler: "builtin.weather_lookup", inputSchema: takes("city") }),
  ...tool("jail.probe", { handler: "builtin.bash_audit", inputSchema: takes("probe"), risk: "write" }),
  ...tool("jail.run", { handler: "builtin.bash_execute", inputSchema: takes("script"), risk: "destructive" }),
};

/** A sound repository: the agent clerk@1, with a calculator, and the dataset chores@1. */
export const SOUND: Files = {
  ...BUILT_IN_TOOLS,
  ...policy(),
  ...agent(["sum.do"]),
  ...dataset([{ id: "add", input: "Add two and two.", expectedTools: ["sum.do"], expectedContains: ["4"] }]),
};

/** A file that is neither text nor bytes is written as YAML. */
export function writeSpecs(files: Files, dir: string = tempDir()): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(dir, path), isRaw ? content : stringify(content, { aliasDuplicateObjects: false }));
  }
  return dir;
}

/** Commits all that is in the folder, and gives the commit's id. */
export function commitAll(cwd: string): string {
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((s) => ["-c", s]);
  const git = (...args: string[]): string => execFileSync("git", [...settings, ...args], { cwd, encoding: "utf8" });
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message=Change the specs");
  return git("rev-parse", "HEAD").trim();
}
