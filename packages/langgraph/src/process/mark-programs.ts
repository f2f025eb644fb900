import { ChildProcess } from "node:child_process";
import { PROCESS_MARK } from "@trust-boundary/contract/process-mark";
import { intercept } from "../core/wrap.ts";

/** Passes the host's mark on to a program that the agent gives an environment of its own, so that it is ended too. */
export function markPrograms(): void {
  const mark = process.env[PROCESS_MARK];
  if (mark === undefined) return;
  const pair = `${PROCESS_MARK}=${mark}`;
  intercept<ChildProcess>(ChildProcess.prototype, "spawn", function (spawn, given) {
    const { envPairs = [] } = given as { envPairs?: string[] };
    return spawn.call(this, envPairs.includes(pair) ? given : { ...(given as object), envPairs: [...envPairs, pair] });
  });
}
