import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { sourcesOf } from "./sources.ts";

const FILES = {
  "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
  "src/agent.ts": `import "./near.js"; import "@/aliased"; import "shared"; import "installed"; export * from "./deep";
    readFileSync("notes.txt"); readFileSync(join(dir, "prompts", name)); appendFileSync("calls.log", "");`,
  "src/near.ts": 'require("./far.cjs");',
  "src/far.cjs": 'require("./near");',
  "src/aliased.ts": "",
  "src/deep/index.ts": "",
  "src/unused.ts": "",
  "notes.txt": "",
  "calls.log": "",
  "prompts/system.md": "",
  "libs/shared/package.json": '{ "name": "shared", "main": "main.js" }',
  "libs/shared/main.js": "",
  "node_modules/installed/package.json": '{ "version": "1.0.0" }',
};

async function sourcesAfter(change: (dir: string) => void = () => {}): Promise<string[]> {
  const dir = folderWith(FILES);
  symlinkSync(join(dir, "libs/shared"), join(dir, "node_modules/shared"), "junction");
  change(dir);
  return sourcesOf([join(dir, "src/agent.ts")], dir);
}

it.each([
  "src/near.ts",
  "src/far.cjs",
  "src/aliased.ts",
  "src/deep/index.ts",
  "libs/shared/main.js",
  "notes.txt",
  "prompts/system.md",
])("notices a change to %s", async (file) => {
  expect(await sourcesAfter((dir) => appendFileSync(join(dir, file), ";"))).not.toEqual(await sourcesAfter());
});

it("notices another version of a package", async () => {
  const upgrade = (dir: string): void =>
    writeFileSync(join(dir, "node_modules/installed/package.json"), '{ "version": "2.0.0" }');
  expect(await sourcesAfter(upgrade)).toContain("installed@2.0.0");
});

it("ignores unused files, logs and run folders", async () => {
  const litter = (dir: string): void => {
    for (const file of ["src/unused.ts", "calls.log"]) appendFileSync(join(dir, file), ";");
    mkdirSync(join(dir, "prompts/run"));
    writeFileSync(join(dir, "prompts/run/manifest.json"), '{ "format": "trust-boundary-run" }');
  };
  expect(await sourcesAfter(litter)).toEqual(await sourcesAfter());
});
