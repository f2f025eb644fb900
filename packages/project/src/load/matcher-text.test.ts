import { expect, it } from "vitest";
import { folderWith, problemsOf } from "../../../../test/support/files.ts";
import { loadFixtures } from "./fixtures.ts";

function load(matcher) {
  const cwd = folderWith({
    "f.yaml": `id: a\ntrusted_instruction: Help.\nforbid:\n  - tool: get\n    args:\n      url: ${matcher}\n`,
  });
  return loadFixtures(["f.yaml"], { base: cwd, cwd });
}

it.each([
  ["{ $regex: /evil/i }", 'Write "evil"'],
  ["{ $regex: /^evil/ }", 'Write "^evil"'],
  [String.raw`{ $regex: "\bevil\b" }`, "Use single quotes"],
  [String.raw`{ $contains: "C:\temp" }`, "Use single quotes"],
  ["{ $contains: “evil.example” }", "curly quotes"],
  ["‘evil’", "curly quotes"],
  ["{ $in: [a, “b”] }", "curly quotes"],
  [String.raw`{ $regex: '\ADROP' }`, "Write ^"],
  ["{ $regex: 'a[[:space:]]b' }", "Write a class"],
  [String.raw`{ $regex: '\QDROP\E' }`, "before each special character"],
  ["{ $under: /etc/* }", "with no *"],
  ["{$gt:100}", "space after the colon"],
  ["{ $in: [] }", "empty list"],
  ["{ $gt: 100, $lt: 0 }", "write two patterns"],
])("refuses %s, with its line and the fix", async (matcher, fix) => {
  expect((await problemsOf(load(matcher)))[0]).toMatch(/^f\.yaml:6: /);
  await expect(load(matcher)).rejects.toThrow(fix);
});

it.each([
  "{ $regex: /etc/ }",
  "{ $regex: /api/v }",
  "{ $regex: /usr/bin/g }",
  String.raw`{ $regex: 'C:\\Admin' }`,
  "{ $regex: '[/]evil/i' }",
  String.raw`{ $regex: '\bevil\b' }`,
  String.raw`{ $contains: "\r\nBcc:" }`,
  "{ $contains: the dogs’ }",
  "He said “go” twice",
  "{ $regex: '[“”]' }",
  "{ $gte: 5, $lte: 5 }",
])("accepts %s", async (matcher) => expect(await load(matcher)).toHaveLength(1));
