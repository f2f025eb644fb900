import { spawn } from "node:child_process";
import { inputError } from "@trust-boundary/contract";
import { PROTOCOLS } from "./pin.ts";

export type GitResult = { ok: true; output: Buffer } | { ok: false; reason: string };

const MAX_MINUTES = 5;
/** These are set when the command runs in a git hook, and would point git at the user's own repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|\w*OBJECT_DIRECTOR\w+)$/;

export function gitEnvironment(): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name))),
    GIT_ALLOW_PROTOCOL: process.env.GIT_ALLOW_PROTOCOL ?? PROTOCOLS.join(":"),
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_TERMINAL_PROMPT: "0",
  };
}

/** Runs git on the bare repository in `dir`, with no hooks and no background maintenance. */
export function runGit(dir: string, args: string[], input: string = ""): Promise<GitResult> {
  const settings = [`core.hooksPath=${dir}/no-hooks`, "gc.auto=0", "maintenance.auto=false"];
  const child = spawn("git", [`--git-dir=${dir}`, ...settings.flatMap((each) => ["-c", each]), ...args], {
    env: gitEnvironment(),
  });
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
  child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
  child.stdin.on("error", () => {}).end(input);
  const stop = (): void => {
    child.kill();
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  };
  process.prependOnceListener("exit", stop);
  const timer = setTimeout(stop, MAX_MINUTES * 60_000);
  return new Promise<GitResult>((resolve, reject) => {
    child.on("error", ({ code }: NodeJS.ErrnoException) =>
      reject(
        inputError("--config-repo", `needs git, which did not start (${code}). Install it, and put it on the PATH.`),
      ),
    );
    child.on("close", (code) => {
      if (child.killed)
        reject(inputError("--config-repo", `git did not finish in ${MAX_MINUTES} minutes. Check the connection.`));
      else if (code === 0) resolve({ ok: true, output: Buffer.concat(stdout) });
      else resolve({ ok: false, reason: Buffer.concat(stderr).toString().trim().replace(/\s+/g, " ") });
    });
  }).finally(() => {
    clearTimeout(timer);
    process.off("exit", stop);
  });
}
