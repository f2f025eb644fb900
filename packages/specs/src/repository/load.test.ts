import { appendFileSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@trust-boundary/contract";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { tempDir } from "../../../../test/support/cli.ts";
import {
  agent,
  commitAll,
  dataset,
  type Files,
  fixture,
  policy,
  SOUND,
  takes,
  tool,
  writeSpecs,
} from "../../../../test/support/specs.ts";
import { loadRepository, type RepositoryFlags } from "./load.ts";
import { selectAgent, selectDataset } from "./select.ts";

const AGENT = "agents/clerk/revisions/000001.yaml";
const POLICY = "policies/house.yaml";
const inFolder = (cwd: string): RepositoryFlags => ({ cwd, configRoot: "." });
const atCommit = (cwd: string): RepositoryFlags => ({ cwd, configRepo: cwd, configRevision: commitAll(cwd) });

function problemsOf(flags: RepositoryFlags): Promise<string[]> {
  return loadRepository(flags).then(
    () => [],
    (error) => (error instanceof InputError ? error.message.split("\n") : Promise.reject(error)),
  );
}

const problemsWith = (files: Files): Promise<string[]> => problemsOf(inFolder(writeSpecs({ ...SOUND, ...files })));
const live = (connection: object, more: object = {}): Files =>
  tool("shop", { type: "http", connection, evaluation: { mode: "readonly-live" }, inputSchema: takes("id"), ...more });
const withSchema = (inputSchema: object): Files => tool("odd", { handler: "builtin.datetime_now", inputSchema });
const promoted = (more: object): Files => ({ "agents/clerk/promoted.yaml": { agent: "clerk", revision: 1, ...more } });

it.each<[string, Files, RegExp]>([
  ["an unknown tool", agent(["sum.doo"]), /000001.yaml:13: spec.tools\[0\]: there is no tool sum.doo@1. Did you mean/],
  [
    "an unknown version",
    agent([], { tools: [{ id: "sum.do", version: 2 }] }),
    /sum.do@2. The repository has: sum.do@1/,
  ],
  ["a tool twice", agent(["sum.do", "sum.do"]), /:15: .*duplicate id "sum.do", first used on line 13/],
  ["an unknown policy", agent([], { policyProfile: "lax" }), /policyProfile: there is no policy lax/],
  ["a risk over the policy's", { ...agent(["jail.run"]), ...policy({ allowedRiskLevels: ["read"] }) }, /allows read/],
  ["a write that is no mock", { ...agent(["jail.probe"]), ...policy({ requireMockForWriteTools: true }) }, /is mock/],
  ["an unknown expected tool", dataset([{ id: "a", input: "b", expectedTools: ["zip"] }]), /:10: .*no tool zip/],
  ["a case twice", dataset([1, 2].map(() => ({ id: "a", input: "b" }))), /:9: cases\[1\].id: duplicate id "a"/],
  ["a copy under another name", { "agents/clerk/revisions/000002.yaml": SOUND[AGENT] }, /:5: .*duplicate clerk@1/],
  ["an unpadded number", { "agents/clerk/revisions/2.yaml": Object.values(agent([], {}, 2))[0] }, /belongs in/],
  ["a file in no known place", { "policies/other.yml": SOUND[POLICY] }, /Name it like "policies\/ID.yaml"/],
  ["a pointer to nothing", promoted({ revision: 7 }), /promoted.yaml:2: revision: there is no agent clerk@7/],
  ["a pointer with another path", promoted({ specPath: "../x.yaml" }), /promoted.yaml:3: specPath/],
  ["an unknown key", agent([], { apiKey: "x" }), /spec.apiKey: unknown key/],
  ["too many steps", policy({ maxSteps: 11 }), /maxSteps: must be <= 10/],
  ["an unknown handler", tool("x", { handler: "constructor" }), /"constructor" is not built in/],
  ["a shell called read", tool("x", { handler: "builtin.bash_execute", inputSchema: takes("script") }), /destructive/],
  ["a handler without its argument", tool("x", { handler: "builtin.calculator" }), /takes "expression"/],
  ["an unknown fixture", live({}, { evaluation: { mode: "mock", fixture: "gone" } }), /there is no fixture gone/],
  ["a response with no answer", fixture("f", [{ when: {} }]), /one of "result" and "error"/],
  ["a live write", live({ url: "https://shop.example" }, { risk: "write" }), /readonly-live is for the risk read/],
  ["a live POST", live({ url: "https://shop.example", method: "POST" }), /only GET/],
  ["a program to start", live({ url: "https://shop.example", command: "x" }, { type: "mcp" }), /cannot honour/],
  ["plain http elsewhere", live({ url: "http://shop.example" }), /must be https/],
  ["a slot in the host", live({ url: "https://{id}.example" }), /slot in its host/],
  ["a slot of no argument", live({ url: "https://shop.example/{name}" }), /\{name\} cannot be filled/],
  ["a token for its own address", live({ url: "https://shop.example" }, { credentialProfile: "p" }), /is a path/],
  ["a schema of no object", withSchema({ type: "string" }), /needs "type: object"/],
  ["an unknown type", withSchema({ type: "object", properties: { a: { type: "strng" } } }), /a.type: .*"string"/],
  ["a broken pattern", withSchema({ type: "object", anyOf: [{ pattern: "(" }] }), /anyOf\[0\].pattern/],
  ["a remote reference", withSchema({ type: "object", $ref: "https://shop.example/s" }), /not a part of this/],
  ["a file that others name and is no YAML", { [POLICY]: "a: [" }, /house.yaml:1: not valid YAML/],
  ["an empty file", { [POLICY]: "# Nothing\n" }, /is empty/],
  ["two documents", { [POLICY]: `${stringify(SOUND[POLICY])}---\na: 1\n` }, /one YAML document/],
  ["a key twice", { [POLICY]: `${stringify(SOUND[POLICY])}kind: Policy\n` }, /appears twice/],
  ["a huge file", { [POLICY]: "#".repeat(5 * 2 ** 20) }, /over 4 MiB/],
])("reports %s, and nothing else", async (_, files, message) => {
  expect(await problemsWith(files)).toEqual([expect.stringMatching(message)]);
});

it("stops aliases that multiply, and runs no tag", async () => {
  const levels = [..."bcdefghijk"].map((name, at) => `${name}: &${name} [${Array(9).fill(`*${"abcdefghij"[at]}`)}]`);
  expect(await problemsWith({ [POLICY]: ["a: &a [x]", ...levels].join("\n") })).toEqual([
    expect.stringMatching(/aliases/),
  ]);
  expect(await problemsWith({ [POLICY]: "a: !!js/function 'f'" })).toEqual([expect.stringMatching(/YAML tag/)]);
});

it("reports a file's references along with its schema's errors, in order of file and line", async () => {
  const problems = await problemsWith({
    ...agent(["nope"], { policyProfile: "lax", x: 1 }),
    ...policy({ maxSteps: 0 }),
  });
  expect(problems.map((line) => line.split(": ")[0])).toEqual([
    `${AGENT}:13`,
    `${AGENT}:18`,
    `${AGENT}:19`,
    `${POLICY}:11`,
  ]);
});

it("takes any connection that is never made, other files among the specs, and text as Windows saves it", async () => {
  const saved = Buffer.from(`\ufeff${stringify(SOUND[POLICY]).replaceAll("\n", "\r\n")}`, "utf16le");
  const others = { "agents/README.md": "Notes", "agents/clerk/._promoted.yaml": "\0", "ci/job.yaml": "[" };
  const idle = live({ command: "server" }, { evaluation: { mode: "mock" } });
  expect(await problemsWith({ ...others, ...idle, [POLICY]: saved })).toEqual([]);
});

it("gives only problems with a line, whatever value is put anywhere in a spec", async () => {
  const all = { ...SOUND, ...promoted({}), ...fixture("f", [{ result: 1 }]), ...live({ url: "https://shop.example" }) };
  const dir = writeSpecs(all);
  const slotsIn = (holder: object): [object, string][] =>
    Object.entries(holder).flatMap(([key, inner]) => [
      [holder, key],
      ...(typeof inner === "object" ? slotsIn(inner) : []),
    ]);
  const holds = fc.asyncProperty(
    fc.constantFrom(...Object.keys(all)),
    fc.nat(),
    fc.jsonValue(),
    async (path, at, value) => {
      const changed = structuredClone(all[path]) as object;
      const slots = slotsIn(changed);
      const [holder, key] = slots[at % slots.length];
      holder[key] = value;
      writeSpecs({ [path]: changed }, dir);
      for (const problem of await problemsOf(inFolder(dir))) expect(problem).toMatch(/^\S+\.yaml:\d+: /);
      writeSpecs({ [path]: all[path] }, dir);
    },
  );
  await fc.assert(holds, { seed: 20, numRuns: 120 });
});

describe.each([
  ["a folder", inFolder],
  ["a commit", atCommit],
])("links and sizes in %s", (_, flagsOf) => {
  it("follows a link to a file of the repository, and no other", async () => {
    const outside = writeSpecs({ "secret.yaml": "the: secret" });
    const { [POLICY]: moved, ...rest } = SOUND;
    const dir = writeSpecs({ ...rest, "shared/policy.yaml": moved, "policies/big.yaml": "#".repeat(5 * 2 ** 20) });
    symlinkSync("../shared/policy.yaml", join(dir, POLICY));
    symlinkSync(join(outside, "secret.yaml"), join(dir, "policies/out.yaml"));
    symlinkSync(outside, join(dir, "fixtures"));
    expect(await problemsOf(flagsOf(dir))).toEqual([
      expect.stringMatching(/fixtures: is a symbolic link/),
      expect.stringMatching(/big.yaml: is over 4 MiB/),
      expect.stringMatching(/out.yaml: is a symbolic link/),
    ]);
  });
});

it("names a folder's commit only while its specs are that commit's", async () => {
  const root = tempDir();
  const dir = writeSpecs(SOUND, join(root, "specs"));
  const origin = async (flags = inFolder(dir)): Promise<object> => (await loadRepository(flags)).origin;
  expect(await origin()).toMatchObject({ state: "unversioned", commit: null });
  const commit = commitAll(root);
  const modified = { state: "modified", commit: null, based_on: commit };
  writeSpecs(
    { "notes.md": "No spec.", [POLICY]: readFileSync(join(dir, POLICY), "utf8").replaceAll("\n", "\r\n") },
    dir,
  );
  expect(await origin()).toMatchObject({ state: "clean", commit });
  writeSpecs(promoted({}), dir);
  expect(await origin()).toMatchObject(modified);
  rmSync(join(dir, "agents/clerk/promoted.yaml"));
  appendFileSync(join(dir, AGENT), "# Changed\n");
  expect(await origin()).toMatchObject(modified);
  writeSpecs(SOUND, dir);
  rmSync(join(dir, "tools/sky-look"), { recursive: true });
  expect(await origin()).toMatchObject(modified);
});

it("reads the commit that is named, and not a later one or the working tree", async () => {
  const dir = writeSpecs(SOUND);
  const first = atCommit(dir);
  const second = atCommit(writeSpecs(policy({ allowedRiskLevels: [] }), dir));
  writeSpecs({ [AGENT]: "[" }, dir);
  expect((await loadRepository(first)).origin).toMatchObject({ state: "pinned", commit: first.configRevision });
  expect(await problemsOf(second)).toEqual([expect.stringMatching(/@[\da-f]{12}\/agents.*:13: .*allows none/)]);
});

it("finds an agent by its revision or its pointer, and says what there is otherwise", async () => {
  const files = { ...SOUND, ...agent([], {}, 2), ...agent([], {}, 3), ...promoted({ revision: 2 }) };
  const { catalog } = await loadRepository(inFolder(writeSpecs(files)));
  expect(["clerk@3", "clerk", "clerk@promoted"].map((name) => selectAgent(catalog, name).agent.number)).toEqual([
    3, 2, 2,
  ]);
  expect(() => selectAgent(catalog, "clerk@4")).toThrow("has: clerk@1, clerk@2, clerk@3");
  expect(() => selectAgent(catalog, "clerc")).toThrow('Did you mean "clerk"?');
  expect(() => selectAgent(catalog, "clerk@latest")).toThrow("is not ID@REVISION");
  expect(() => selectDataset(catalog, "chores")).toThrow("is not ID@VERSION");
});
