// What the benchmarks share: a throw-away project, and whole commands timed from outside.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "bin/trust-boundary.js");

export function machine() {
  return `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
}

/** Gives `work` a project that holds `files`, on this repository's LangChain. */
export async function inProject(files, work) {
  const dir = mkdtempSync(join(tmpdir(), "trust-boundary-bench-"));
  try {
    symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"), "junction");
    for (const [name, content] of Object.entries({ "package.json": { type: "module" }, ...files })) {
      writeFileSync(join(dir, name), typeof content === "string" ? content : JSON.stringify(content));
    }
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Runs Node to its end, and refuses to time a command that did not do its work. */
export function timed(args, { cwd, env = {}, status = 0, under = [] }) {
  // Or it would share the machine with the writing out of the last command's files.
  spawnSync("sync");
  const start = performance.now();
  const [program, ...rest] = [...under, process.execPath, ...args];
  const ran = spawnSync(program, rest, {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - start) / 1000;
  if (ran.status !== status)
    throw new Error(`${args.join(" ")} exited ${ran.status}, not ${status}:\n${ran.stderr.slice(-2000)}`);
  return { seconds, stdout: ran.stdout };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
