import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith, problemsOf, SAVED_AS } from "../../../../test/support/files.ts";
import { type LoadedConfig, loadConfig } from "./config.ts";

const load = (text: string | Uint8Array): Promise<LoadedConfig> => loadConfig("c.yaml", folderWith({ "c.yaml": text }));
const POLICY =
  "tools:\n  - name: refund\n    sensitivity: High\nroles:\n  - { name: caf\u00e9, permissions: [refund] }\n";

it.each(SAVED_AS)("reads a config of only tools and roles, with High as high, saved with %s", async (_name, save) => {
  expect((await load(save(POLICY))).config).toEqual({
    tools: [{ name: "refund", sensitivity: "high" }],
    roles: [{ name: "caf\u00e9", permissions: ["refund"] }],
  });
});

it("knows the config's folder and the line of each key", async () => {
  const cwd = folderWith({ "sub/c.yaml": POLICY });
  const loaded = await loadConfig("sub/c.yaml", cwd);
  expect(loaded).toMatchObject({ dir: join(cwd, "sub"), file: "sub/c.yaml" });
  expect(loaded.lineOf(["tools", 0, "sensitivity"])).toBe(3);
});

it("does without the default file, but not without a named one", async () => {
  const cwd = folderWith({});
  expect(await loadConfig(undefined, cwd)).toEqual({ config: {}, dir: cwd, lineOf: expect.any(Function) });
  expect(await problemsOf(loadConfig("c.yaml", cwd))).toEqual(["c.yaml: does not exist. Check the path."]);
});

it("does not pass over trust-boundary.yml in silence", async () => {
  await expect(loadConfig(undefined, folderWith({ "trust-boundary.yml": POLICY }))).rejects.toThrow("rename it");
});

it("keeps the spelling of a number in env", async () => {
  expect((await load("env: { V: 1.10, PIN: 007, N: 3 }")).config.env).toEqual({ V: "1.10", PIN: "007", N: 3 });
});

it.each([
  ["tools:\n- name: a\n  sensitivity: hihg", /:3: .*Did you mean "high"/],
  ["tools:\n- name: a\n- name: a", /:3: .*already listed on line 2/],
  ["roles:\n- { name: a, permissions: [] }\n- { name: a, permissions: [] }", /:3: .*already listed/],
  ["accept:\n- { sink: a, reason: b, owner: c, until: 2027-02-30 }", /:2: .*is not a date. Write it as YYYY-MM-DD/],
  ["accept:\n- { sink: a, reason: b, until: 2027-02-03 }", /:2: .*"owner" is missing/],
  ["accept:\n- { sink: a, reason: ' ', owner: c, until: 2027-02-03 }", /:2: .*reason.*must not be empty/],
  ["tools:\n- { name: a, severity: critcal }", /:2: .*Did you mean "critical"/],
  ["guard: a\nguard: b", /:2: this key appears twice/],
  ["tools:\n- name: a\n  allow: { to: { $regx: a } }", /:3: .*Did you mean "\$regex"/],
  ["tools:\n- name: a\n  allow: { to: { $not: { $regex: '(' } } }", /:3: .*Invalid regular expression/],
  ["tools:\n- name: a\n  allow: { n: { $lt: '1,000' } }", /:3: .*needs a number/],
  ["tools:\n- name: a\n  allow: { n: { $in: 3 } }", /:3: .*needs a list/],
  ["tools:\n- name: a\n  allow: { n: { $lt: 3, unit: eur } }", /:3: .*plain key/],
  ["tools:\n- name: a\n  allow: { url: { $host: 'https://a.example' } }", /:3: .*needs a host/],
  ["tools:\n- name: a\n  allow: { body: { $links: a.example } }", /:3: .*needs a matcher for each address/],
  ["tools:\n- name: a\n  require: { $context: tenant }", /:3: .*name of an argument/],
  ["tools:\n- name: a\n  limit: { calls: 3 }", /:3: .*add "allow"/],
  ["output:\n  format: markdown\n  hosts: [a.example/img]", /:3: .*needs a host/],
  ["output:\n  format: markdwon", /:2: .*Did you mean "markdown"/],
  ["tools:\n- name: a\n  refused: declined", /:3: .*run: real/],
  ["env: { KEY: a }\nsecrets:\n- { env: KEY }", /:3: .*also in "env"/],
  ["novelty: 1\nversion: 2", /:2: .*Upgrade/],
  ["context:\n  __proto__: { admin: true }", /:2: .*not allowed/],
  ["guard: a\n---\nguard: b", /:3: .*one YAML document/],
  ["guard: a\ninput: { email: {{content}} }", /:2: .*unquoted \{\{content\}\}/],
  ["- a", /:1: must be an object/],
])("refuses %j", async (text, message) => {
  expect(await problemsOf(load(text))).toEqual([expect.stringMatching(message)]);
});

it("accepts a date as a bound, and $ keys inside a literal operand", async () => {
  const text = "tools:\n- { name: a, allow: { day: { $lt: 2026-01-01 }, q: { $eq: { $where: 1 } } } }";
  expect(await problemsOf(load(text))).toEqual([]);
});

it("reports every problem at once, in line order", async () => {
  const problems = await problemsOf(load("tools:\n- name: a\n  refused: x\n  aproval: true\ngrpah: x"));
  expect(problems.map((problem) => problem.split(":")[1])).toEqual(["3", "4", "5"]);
});

it("names the line that is not UTF-8", async () => {
  await expect(load(Buffer.from("guard: a\nanswer: caf\xe9", "latin1"))).rejects.toThrow(/c.yaml:2: .*UTF-8/);
});
