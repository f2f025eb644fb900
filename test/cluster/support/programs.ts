import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../support/cli.ts";

if (!existsSync("/run/test-cluster")) throw new Error("Run the cluster tests with `npm run test:cluster`.");

export interface RunOptions {
  input?: string;
  env?: Record<string, string>;
}

/** Gives what the program printed, trimmed. If it fails, the error has its output. */
export function run(file: string, args: string[], { input, env }: RunOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { cwd: ROOT, env: { ...process.env, ...env }, maxBuffer: 2 ** 26 };
    const child = execFile(file, args, options, (error, stdout, stderr) => {
      if (error) reject(new Error(`${[file, ...args].join(" ")} ended with ${error.code}:\n${stdout}${stderr}`));
      else resolve(stdout.trim());
    });
    child.stdin?.end(input);
  });
}

export function runHarness(script: string, ...args: string[]): Promise<string> {
  return run(join(ROOT, "test/cluster/harness", script), args);
}

export function podman(...args: string[]): Promise<string> {
  return run("podman", args);
}
