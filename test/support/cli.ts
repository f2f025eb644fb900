import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Set for each command that a test starts. Tests reach only loopback, so they need none of the machine's extra
 * certificates, and reading those at every start of Node adds a tenth to a short run.
 */
export const COMMAND_ENV = { NO_COLOR: "1", GITHUB_STEP_SUMMARY: "", NODE_EXTRA_CA_CERTS: undefined };

const made = [];
afterAll(() => {
  for (const dir of made.splice(0)) rmSync(dir, { recursive: true, force: true });
});

/** A folder that is removed when the test file ends. */
export function tempDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "trust-boundary-")));
  made.push(dir);
  return dir;
}

/** Runs the built `trust-boundary` command, of this checkout or of the one at `root`. */
export function cli(args, { cwd = ROOT, env = {}, root = ROOT } = {}) {
  const child = spawn(process.execPath, [join(root, "bin/trust-boundary.js"), ...args], {
    cwd,
    env: { ...process.env, ...COMMAND_ENV, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve({ code, ...output }));
  });
}

export function readJsonl(file) {
  return readFileSync(file, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
