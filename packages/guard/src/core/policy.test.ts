import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { loadPolicy } from "./policy.ts";

const load = (...lines) => loadPolicy(join(folderWith({ "policy.yaml": lines.join("\n") }), "policy.yaml"));

it("merges a repeated key in order, as the commands do", () => {
  const policy = load("tools: [{ name: read, untrusted: true }]", "tools: [{ name: read, sensitivity: low }]");
  expect(policy.tool("read")).toMatchObject({ untrusted: true, sensitivity: "low" });
});

it.each([
  [["tools: [{ name: a }]", "tools: [{ name: a }, { name: a, sensitivity: low }]"], /listed twice/],
  [["guard: a", "guard: b"], /unique/],
])("refuses %j", (lines, message) => expect(() => load(...lines)).toThrow(message));

it("takes every key that a config may have", () => {
  const schema = (name) =>
    JSON.parse(readFileSync(new URL(`../../../contract/schemas/${name}.schema.json`, import.meta.url), "utf8"));
  const unset = ({ properties }) => Object.fromEntries(Object.keys(properties).map((key) => [key, undefined]));
  const tools = [{ ...unset(schema("common").$defs.ToolPolicy), name: "read" }];
  expect(loadPolicy({ ...unset(schema("config")), tools }).tool("read").listed).toBe(true);
});
