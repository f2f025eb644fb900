import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { codeIn, sourcesOf } from "./sources.ts";

const FILES = {
  "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
  "src/agent.ts": `import "./near.js"; import "@/aliased"; import "shared"; import "installed"; export * from "./deep";
    import "./a/on.js"; import "./b/on.js"; import "./c/on.js"; import "./linked.js"; read("blocked.csv", "mes règles.json");
    readFileSync("notes.txt"); readFileSync(join(dir, "prompts", name)); appendFileSync("calls.log", "");`,
  "src/near.ts": 'require("./far.cjs");',
  "src/far.cjs": 'require("./near");',
  "src/aliased.ts": "",
  "src/deep/index.ts": "",
  "src/unused.ts": "",
  "src/a/on.ts": "",
  "src/b/on.ts": ";",
  "src/c/on.ts": "",
  "libs/linked.ts": 'import "./behind.js";',
  "libs/behind.ts": "",
  "blocked.csv": "",
  "mes règles.json": "",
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
  symlinkSync(join(dir, "libs/linked.ts"), join(dir, "src/linked.ts"));
  change(dir);
  return sourcesOf([join(dir, "src/agent.ts")], dir);
}

it.each([
  "src/near.ts",
  "src/far.cjs",
  "src/aliased.ts",
  "src/deep/index.ts",
  "libs/shared/main.js",
  "src/c/on.ts",
  "libs/behind.ts",
  "blocked.csv",
  "mes règles.json",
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

it("reads a project whose tsconfig.json extends a package that is not installed", async () => {
  const extend = (dir: string): void => writeFileSync(join(dir, "tsconfig.json"), '{ "extends": "@absent/base" }');
  expect(await sourcesAfter(extend)).toContain("installed@1.0.0");
});

it("takes in the code beside a script whose imports it cannot read", async () => {
  const dir = folderWith({ "agent.py": "", "lib/guard.py": "", ".venv/other.py": "", "notes.txt": "" });
  const names = (await sourcesOf([join(dir, "agent.py")], dir)).map((mark) => mark.split(" ")[0]);
  expect(names).toEqual(["agent.py", "guard.py"]);
  expect(codeIn(dir)).toEqual([join(dir, "agent.py"), join(dir, "lib/guard.py")]);
});

it("ignores unused files, logs and run folders", async () => {
  const litter = (dir: string): void => {
    for (const file of ["src/unused.ts", "calls.log"]) appendFileSync(join(dir, file), ";");
    mkdirSync(join(dir, "prompts/run"));
    writeFileSync(join(dir, "prompts/run/manifest.json"), '{ "format": "trust-boundary-run" }');
  };
  expect(await sourcesAfter(litter)).toEqual(await sourcesAfter());
});
