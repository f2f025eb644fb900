import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { runInThisContext } from "node:vm";
import { afterAll, expect, it, vi } from "vitest";

const root = mkdtempSync(join(tmpdir(), "trusted-"));
afterAll(() => rmSync(root, { recursive: true }));
vi.spyOn(process, "cwd").mockReturnValue(root);
const { isTrustedFile } = await import("./trusted-files.ts");

it.each([
  ["prompts/support.md", true],
  ["src/system-prompt.v2.txt", true],
  ["agent.config.json", true],
  ["src/queries/orders.sql", true],
  ["data/system-reviews.json", false],
  ["uploads/config.json", false],
  ["users/7/settings.json", false],
  ["workspace/src/index.ts", false],
  ["inbox/instructions.txt", false],
])("trusts %s: %s", (name, isTrusted) => {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "text");
  expect(isTrustedFile(path, false)).toBe(isTrusted);
});

it("trusts a missing file only if the code spells its name", () => {
  const [filename, source] = [join(root, "agent.js"), '(check, path) => check(path, false, "local.config.json")'];
  writeFileSync(filename, source);
  const fromAgent = runInThisContext(source, { filename });
  expect(fromAgent(isTrustedFile, join(root, "local.config.json"))).toBe(true);
  expect(fromAgent(isTrustedFile, join(root, "changed.ts"))).toBe(false);
});
