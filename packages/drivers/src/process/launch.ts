// Starts an agent's process, with a pipe to it and one from it.
import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import type { HostMessage, ProbeMessage } from "@trust-boundary/contract";
import { killGroup } from "../core/kill-group.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { MessageReader } from "./message-reader.ts";

export interface LaunchOptions {
  probe: string;
  cwd: string;
  env: Record<string, string>;
  sandbox?: Sandbox;
}

export interface ProbeProcess {
  child: ChildProcess;
  /** Settles when all that the process wrote has been read, or when that has taken too long. */
  drained(): Promise<unknown>;
  /** A failed write means that the process is gone, which its exit reports. */
  send(message: HostMessage): void;
  kill(): void;
}

export interface Receiver {
  onMessage(message: ProbeMessage): void;
  onError(error: unknown): void;
}

/** A program that the agent started may hold a pipe open, so the wait for it to close is limited. */
const GRACE_MS = 1000;

function spawnProbe({ probe, cwd, env, sandbox }: LaunchOptions): ChildProcess {
  const stdio: StdioOptions = ["ignore", "ignore", "pipe", "pipe", "pipe"];
  if (!sandbox) return spawn(process.execPath, [probe], { cwd, env, stdio });
  const [program, ...args] = sandbox.command([process.execPath, probe], { env });
  return spawn(program as string, args, { env: {}, detached: true, stdio });
}

/**
 * Node's IPC channel has no limit on size, and throws an uncatchable error at a line that is not JSON, so this uses
 * plain pipes. There are two, since a failed write discards whatever is still to be read from the same pipe.
 */
export function launchProbe(options: LaunchOptions, { onMessage, onError }: Receiver): ProbeProcess {
  const child = spawnProbe(options);
  const [from, to] = child.stdio.slice(3) as [Duplex, Duplex];
  for (const pipe of [from, to]) pipe.on("error", () => {});
  const closed = new Promise((resolve) => from.once("close", resolve));
  const reader = new MessageReader();
  let isKilled = false;
  from.setEncoding("utf8").on("data", (text: string) => {
    try {
      for (const message of isKilled ? [] : reader.read(text)) if (!isKilled) onMessage(message);
    } catch (error) {
      onError(error);
    }
  });
  const drained = (): Promise<unknown> =>
    Promise.race([closed, new Promise((resolve) => setTimeout(() => setImmediate(resolve), GRACE_MS).unref())]);
  return {
    child,
    drained,
    send: (message) => void to.write(`${JSON.stringify(message)}\n`),
    kill() {
      const isRunning = child.exitCode === null && child.signalCode === null;
      isKilled = true;
      if (!options.sandbox) child.kill("SIGKILL");
      // A sandbox that is still being set up does not yet die with its parent, so the whole group is killed.
      else if (isRunning) killGroup(child);
      for (const pipe of [to, from, child.stderr]) pipe?.destroy();
    },
  };
}
