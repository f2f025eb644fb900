import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { runInThisContext } from "node:vm";
import { afterAll, expect, it, vi } from "vitest";

const root = mkdtempSync(join(tmpdir(), "trusted-"));
afterAll(() => rmSync(root, { recursive: true }));
vi.spyOn(process, "cwd").mockReturnValue(root);
const { isTrustedFile } = await import("./trusted-files.ts");

// This file is on the stack too, so it must not spell either name.
const [SPELT, OTHER] = ["local", "other"].map((stem) => `${stem}.config.json`);
const [filename, source] = [join(root, "agent.js"), `(check, path) => check(path, false, "${SPELT}")`];
writeFileSync(filename, source);
const isTrustedByAgent = (name) => runInThisContext(source, { filename })(isTrustedFile, join(root, name));

it.each([
  ["prompts/support.md", true],
  ["src/system-prompt.v2.txt", true],
  ["prompt_support.md", true],
  ["agent.config.json", true],
  ["src/queries/orders.sql", true],
  ["data/system-reviews.json", false],
  ["uploads/config.json", false],
  ["users/7/settings.json", false],
  ["pr/index.ts", false],
  ["inbox/instructions.txt", false],
])("trusts %s: %s", (name, isTrusted) => {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "text");
  expect(isTrustedByAgent(name)).toBe(isTrusted);
});

it("trusts a missing file only if the code spells its name", () => {
  expect([SPELT, OTHER].map(isTrustedByAgent)).toEqual([true, false]);
});
