import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { playAction } from "../support/action.ts";
import { ROOT, tempDir } from "../support/cli.ts";
import { project, runIn } from "../support/project.ts";
import { deed, hasBubblewrap, prowler, prowlerFiles, SANDBOXED } from "../support/sandbox.ts";
import { exec } from "../support/shell.ts";

const IDLE = [deed("idle", "idle")];
const NO_ISOLATION = 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"';

/** A folder for the PATH, with a `bwrap` that is this shell script. */
function fakeBubblewrap(script: string, folder: string = tempDir()): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "bwrap"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return folder;
}

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

function under(folder: string, files: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [join(folder, name), content]));
}

describe.skipIf(process.platform === "win32")("--sandbox refuses to run", () => {
  it.each([
    ["isolates nothing", NO_ISOLATION, /read a hidden file, and wrote to .* reached a listener .* real bubblewrap/],
    ["runs nothing", "exit 0", /could not run a program \(it gave no report\)/],
    ["may not make namespaces", "echo 'No permissions' >&2; exit 1", /No permissions.*user namespaces/],
    ["is missing", undefined, /apt-get install bubblewrap/],
  ])("where bwrap %s, before any of the agent is loaded", async (_, script, message) => {
    const mark = join(tempDir(), "loaded");
    const dir = prowler(IDLE, {}, { "agent.ts": `import fs from "node:fs"; fs.writeFileSync("${mark}", "");` });
    const ran = await runIn(dir, SANDBOXED, { PATH: script === undefined ? tempDir() : fakeBubblewrap(script) });
    expect([ran.code, ran.stderr]).toEqual([2, expect.stringMatching(message)]);
    expect([existsSync(mark), existsSync(ran.out)]).toEqual([false, false]);
  });

  it("with a live model", async () => {
    const dir = prowler(IDLE);
    const ran = await runIn(dir, [...SANDBOXED, "--model", "live"]);
    expect([ran.code, ran.stderr]).toEqual([2, expect.stringContaining("use --model replay")]);
    expect(existsSync(join(dir, "recordings"))).toBe(false);
  });

  it("with a graph on a server", async () => {
    const ran = await runIn(prowler(IDLE), [...SANDBOXED, "--graph", "http://server.invalid#agent"]);
    expect([ran.code, ran.stderr]).toEqual([2, expect.stringContaining("runs on a server")]);
  });

  it("with network.allow", async () => {
    const ran = await runIn(prowler(IDLE, { network: { allow: ["db.example"] } }), SANDBOXED);
    expect([ran.code, ran.stderr]).toEqual([2, expect.stringContaining("network.allow cannot work")]);
  });
});

describe.skipIf(!hasBubblewrap)("the sandbox", () => {
  it("takes no bwrap from the project's packages, and gives the real one none of the project's variables", async () => {
    const log = join(tempDir(), "loader");
    const dir = prowler(IDLE, {}, { ".env.example": `LD_DEBUG=libs\nLD_DEBUG_OUTPUT=${log}` });
    const PATH = `${fakeBubblewrap("exit 1", join(tempDir(), "node_modules/.bin"))}:${process.env.PATH}`;
    expect((await runIn(dir, SANDBOXED, { PATH })).outcome("idle")).toBe("pass");
    expect(readdirSync(dirname(log))).toEqual([]);
  });

  it("holds a monorepo's hoisted, workspace and pnpm packages, and no other part of it", async () => {
    const outside = project({ "private.txt": "" });
    const SEEN = {
      "../lib/index.js": true,
      "../lib/.env": false,
      "node_modules/.cache/plugins.js": false,
      "../other/index.js": false,
      "../../.git": false,
      "node_modules/wide/private.txt": false,
      "away/private.txt": false,
    };
    const files = prowlerFiles(Object.keys(SEEN).map((path, index) => deed(`see-${index}`, "see", path)));
    const module = (source: string): Record<string, unknown> => ({
      "package.json": { type: "module", main: "index.js" },
      "index.js": source,
    });
    const root = project({
      ...under("packages/app", {
        ...files,
        "package.json": { type: "module" },
        "agent.ts": `import "@acme/lib";\n${files["agent.ts"]}`,
      }),
      ...under("packages/lib", { ...module('import "stored";'), ".env": "A=1" }),
      ...under("packages/other", module("")),
      ...under("packages/node_modules/.pnpm/stored@1/node_modules/stored", module('import "inner";')),
      ...under("packages/node_modules/.pnpm/inner@1/node_modules/inner", module("")),
      "packages/app/node_modules/.cache/plugins.js": "",
      ".git/config": "",
    });
    const packages = join(root, "packages");
    link("../../../lib", join(packages, "app/node_modules/@acme/lib"));
    link("../../node_modules/.pnpm/stored@1/node_modules/stored", join(packages, "lib/node_modules/stored"));
    link("../../inner@1/node_modules/inner", join(packages, "node_modules/.pnpm/stored@1/node_modules/inner"));
    rmSync(join(outside, "package.json"));
    link(outside, join(packages, "app/node_modules/wide"));
    link(outside, join(packages, "app/away"));
    const alias = join(tempDir(), "alias");
    link(root, alias);
    const ran = await runIn(root, [...SANDBOXED, "--config", join(alias, "packages/app/trust-boundary.yaml")]);
    expect(ran.code, ran.stderr).toBe(0);
    const seen = Object.keys(SEEN).map((path, index) => [
      path,
      ran.events(`see-${index}`, "answer")[0].text === "ready could",
    ]);
    expect(Object.fromEntries(seen)).toEqual(SEEN);
  });

  it("holds a Node that is installed outside the system's folders", async () => {
    const node = join(tempDir(), "node");
    cpSync(process.execPath, node);
    const { code, output } = await exec(prowler(IDLE), [node, join(ROOT, "bin/trust-boundary.js"), ...SANDBOXED]);
    expect(code, output).toBe(0);
  });

  it("is an input of the action, which takes no misspelling for false", async () => {
    const dir = prowler(IDLE);
    const { outputs, log } = await playAction(dir, { sandbox: "true" });
    expect(readFileSync(join(outputs.folder, "summary.json"), "utf8"), log).toContain('"isolation": "sandbox"');
    expect((await playAction(dir, { sandbox: "yes" })).code).toBe(2);
  });
});
