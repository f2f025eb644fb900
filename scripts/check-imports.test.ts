import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cycleFaults } from "./import-cycles.js";
import { importFaults } from "./import-rules.js";

const faults = (owner: string, text: string): string[] =>
  importFaults(`packages/${owner}/src/file.ts`, text, ["yaml", "jiti"]);

test.each([
  ["contract", 'import { open } from "node:fs/promises";'],
  ["evaluator", 'import type { Trace } from "@trust-boundary/contract";'],
  ["evaluator", '// import "node:fs"\nexport * from "./rules/secrets.ts";'],
  ["langgraph", 'import { createJiti } from "jiti";'],
  ["langgraph", 'import type { ToolCall } from "@langchain/core/messages";'],
  ["langgraph", 'type Module = typeof import("@langchain/langgraph");'],
  ["runner", 'import { parse } from "yaml"; import { evaluate } from "@trust-boundary/evaluator";'],
  ["simulators", 'import "@trust-boundary/drivers/bubblewrap";'],
  ["session", "const step = { process: 1 }.process;"],
  ["cli", 'await import("@trust-boundary/runner");'],
])("%s may have %s", (owner, text) => {
  expect(faults(owner, text)).toEqual([]);
});

test.each([
  ["contract", 'import { parse } from "yaml";', "may not import yaml"],
  ["contract", 'import type { A } from "@trust-boundary/evaluator";', "may not import"],
  ["evaluator", 'import { a } from "@trust-boundary/contract";', "may only `import type`"],
  ["evaluator", 'import { type A } from "@trust-boundary/contract";', "may only `import type`"],
  ["evaluator", 'export * from "@trust-boundary/contract";', "may only `import type`"],
  ["evaluator", 'const fs = require("fs");', "may not import fs"],
  ["langgraph", 'await import("@langchain/core/tools");', "may only `import type`"],
  ["langgraph", 'import { parse } from "yaml";', "may not import yaml"],
  ["report", 'import "@trust-boundary/runner";', "may not import"],
  ["runner", 'import Ajv from "ajv";', "may not import ajv"],
  ["cli", 'import type { A } from "langchain";', "may not import langchain"],
  ["cli", 'import { a } from "../../runner/src/pool.ts";', "leaves the package"],
  ["session", 'import "node:fs";', "may not import node:fs"],
  ["session", "const key = process.env.KEY;", "may not use process"],
  ["search", 'import { spawn } from "child_process";', "may not import child_process"],
  ["search", 'await fetch("http://localhost");', "may not use fetch"],
  ["search", 'import "@trust-boundary/drivers";', "may not import"],
  ["evidence", 'import type { A } from "@trust-boundary/session";', "may not import"],
  ["evidence", 'await import("@trust-boundary/project/load");', "may not import"],
  ["project", 'import { a } from "@trust-boundary/session";', "may only `import type`"],
  ["drivers", 'import "@trust-boundary/evidence";', "may not import"],
  ["simulators", 'import "@trust-boundary/drivers";', "may not import"],
  ["interop", 'import "@trust-boundary/runner";', "may not import"],
  ["cli", 'import "@trust-boundary/simulators";', "may not import"],
  ["newcomer", "", "has no row"],
])("%s may not have %s", (owner, text, reason) => {
  expect(faults(owner, text)).toEqual([expect.stringContaining(reason)]);
});

test("only the page of report.html may import Preact, and it may not import Node", () => {
  const text = 'import { render } from "preact";\nimport "node:fs";\nrender(<p />, document.body);';
  expect(importFaults("packages/report/src/html/page/main.tsx", text, [])).toEqual([
    expect.stringContaining("may not import node:fs"),
  ]);
  expect(faults("report", 'import "preact";')).toEqual([expect.stringContaining("may not import preact")]);
});

const cycles = (files) =>
  cycleFaults(Object.entries(files).map(([file, text]) => [`packages/${file}`, text])).map((fault) =>
    fault.replaceAll("packages/", ""),
  );

test.each([
  [
    "files, by a type",
    { "p/src/a.ts": 'import "./b.ts";', "p/src/b.ts": 'import type { A } from "./a.ts";' },
    "p/src/b.ts:1: import cycle: p/src/a.ts -> p/src/b.ts -> p/src/a.ts",
  ],
  [
    "folders, though not among their files",
    { "p/src/x/a.ts": 'import "../y/deep/b.ts";', "p/src/y/c.ts": 'await import("../x/d.ts");' },
    "p/src/y/c.ts:1: import cycle: p/src/x/ -> p/src/y/ -> p/src/x/",
  ],
  [
    "a folder and its parent",
    { "p/src/a.ts": 'import "./x/b.ts";', "p/src/x/b.ts": 'import "../c.ts";' },
    "p/src/x/b.ts:1: import cycle: p/src/* -> p/src/x/ -> p/src/*",
  ],
  [
    "packages",
    { "p/src/a.ts": 'import "@trust-boundary/q/part";', "q/src/b.ts": 'export * from "@trust-boundary/p";' },
    "q/src/b.ts:1: import cycle: p -> q -> p",
  ],
])("a cycle among %s is refused", (_, files, fault) => {
  expect(cycles(files)).toEqual([fault]);
});

test("two ways to one file are no cycle", () => {
  const files = { "p/src/a.ts": 'import "./x/b.ts"; import "./y/c.ts";', "p/src/x/b.ts": 'import "../y/c.ts";' };
  expect(cycles(files)).toEqual([]);
});

test("the check exits 1 and names the line of a wrong import", () => {
  const cwd = mkdtempSync(join(tmpdir(), "imports-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, "packages/evaluator/src"), { recursive: true });
  writeFileSync(join(cwd, "package.json"), "{}");
  writeFileSync(join(cwd, "packages/evaluator/src/rule.ts"), '\nimport "node:fs";\n');

  const script = join(import.meta.dirname, "check-imports.js");
  expect(spawnSync(process.execPath, [script], { cwd, encoding: "utf8" })).toMatchObject({
    status: 1,
    stderr: "packages/evaluator/src/rule.ts:2: evaluator may not import node:fs\n",
  });
});
