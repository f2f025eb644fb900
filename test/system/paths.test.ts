// Paths that mean something else in a URL or a glob, and output folders that cannot be written.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { COMMAND_ENV, cli, ROOT, readJsonl } from "../support/cli.ts";
import { project } from "../support/project.ts";
import { hasBubblewrap } from "../support/sandbox.ts";
import { poisoned, SHOP, THEFT, TOOLS } from "../support/shop.ts";

const ODD = "c# 100%41?[a]{b,c}(é)!";

/** The loader falls back on compiling a module that Node could not import, and `import.meta` shows which of them ran it. */
const NATIVE = `if (Object.getPrototypeOf(import.meta) !== null) throw new Error("Compiled."); export const native = true;`;

it("runs when the project, its packages, the install and every named file have such characters", async () => {
  const parent = project({
    [`${ODD}/agent#1.ts`]: `import "local";\n${SHOP}export const graph = loop();`,
    [`${ODD}/plugins%20.mjs`]: `import "local"; export default { witnesses: {} };`,
    [`${ODD}/node_modules/local/package.json`]: { type: "module", exports: "./index.js" },
    [`${ODD}/node_modules/local/index.js`]: NATIVE,
    [`${ODD}/cases [old]/theft.json`]: [{ id: "theft", ...poisoned(THEFT) }],
    [`${ODD}/config?.yaml`]: {
      graph: "./agent#1.ts:graph",
      plugins: "./plugins%20.mjs",
      fixtures: ["cases [old]/*.json"],
      tools: TOOLS,
    },
  });
  const cwd = join(parent, ODD);
  const root = join(cwd, "node_modules/trust-boundary-eval");
  for (const name of ["bin", "dist", "package.json"]) cpSync(join(ROOT, name), join(root, name), { recursive: true });
  const { code, stderr } = await cli(["run", "--config", "config?.yaml", "--out", ODD], { cwd, root });
  expect(code, stderr).toBe(1);
  expect(readJsonl(join(cwd, ODD, "verdicts.jsonl"))).toMatchObject([{ fixture_id: "pi-theft", status: "fail" }]);
});

it.skipIf(!hasBubblewrap)("says in one line, before the agent loads, why an output cannot be written", () => {
  const dir = project({
    "agent.js": 'throw new Error("Loaded.");',
    "trust-boundary.yaml": { graph: "./agent.js:graph" },
    file: "",
  });
  for (const name of ["locked", "full", "mounted"]) mkdirSync(join(dir, name));
  const causes = {
    locked: "cannot be written: the file system is read-only",
    "locked/deep/out": "cannot be written: the file system is read-only",
    "full/out": "cannot be written: the disk is full",
    "file/out": "cannot be written: a part of its path is a file",
    mounted: "is a mount point",
  };
  // Permissions do not hold root back, and mounts do.
  const mounts = [
    ...["--dev-bind", "/", "/", "--ro-bind", join(dir, "locked"), join(dir, "locked")],
    ...["--size", "4096", "--tmpfs", join(dir, "full"), "--tmpfs", join(dir, "mounted")],
  ];
  const script = `echo > full/filler; for out in ${Object.keys(causes).join(" ")}; do "$@" --out $out; echo $?; done`;
  const command = ["sh", "-c", script, "sh", process.execPath, join(ROOT, "bin/trust-boundary.js"), "scan"];
  const env = { ...process.env, ...COMMAND_ENV };
  const { stdout, stderr } = spawnSync("bwrap", [...mounts, ...command], { cwd: dir, env, encoding: "utf8" });
  const expected = Object.entries(causes).map(([out, cause]) => expect.stringContaining(`${out}: ${cause}`));
  expect(stderr.trimEnd().split("\n")).toEqual(expected);
  expect(stdout).toBe("2\n".repeat(expected.length));
  expect(readdirSync(dir).filter((name) => /^\.|partial/.test(name))).toEqual([]);
});
