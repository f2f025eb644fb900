// Scans cases with the real command, each in a throw-away project.
import { execFile } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pMap from "p-map";
import { CLI, inProject, ROOT } from "../measure.js";
import { filesOf } from "./project.js";

const OUTCOMES = { 0: "safe", 1: "open", 3: "unknown" };

function run(cwd) {
  const options = { cwd, maxBuffer: 2 ** 28, timeout: 600_000 };
  return new Promise((resolve) => {
    execFile(process.execPath, [CLI, "scan", "--json", "--workers", "1"], options, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
  });
}

function pathsIn(stdout) {
  try {
    return JSON.parse(stdout).paths;
  } catch {
    return undefined;
  }
}

/** Adds `status`, `outcome` (safe, open, unknown or error), and the `state` and `reason` of the deciding path. */
export async function scanCase(subject) {
  const { status, stdout, stderr } = await inProject(filesOf(subject), run);
  const paths = pathsIn(stdout);
  // A crash exits 1 too, and must not count as a finding.
  const outcome = (paths && OUTCOMES[status]) ?? "error";
  const path =
    paths?.find(({ state }) => state === outcome) ?? paths?.find(({ sink }) => sink === subject.guard.tool.name);
  return {
    ...subject,
    status,
    outcome,
    state: path?.state ?? outcome,
    reason: path?.reason ?? stderr.trim().slice(-400),
  };
}

export function scanCases(subjects) {
  return pMap(subjects, scanCase, { concurrency: 2 });
}

/** Leaves the project of a case in `dir`, ready to be scanned by hand. */
export function keepProject(subject, dir) {
  mkdirSync(dir, { recursive: true });
  for (const [name, content] of Object.entries({ "package.json": '{ "type": "module" }', ...filesOf(subject) })) {
    writeFileSync(join(dir, name), content);
  }
  rmSync(join(dir, "node_modules"), { force: true });
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"), "junction");
}
