// Starts an agent's process, with a pipe to it and one from it.
import { type ChildProcess, spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import type { HostMessage, ProbeMessage } from "@trust-boundary/contract";
import type { AgentAudit } from "../audit/agent-audit.ts";
import { type OwnedProcess, startOwned } from "../core/owned-process.ts";
import { onlyStreams } from "../sandbox/descriptors.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { MessageReader } from "./message-reader.ts";

export interface LaunchOptions {
  probe: string;
  cwd: string;
  env: Record<string, string>;
  sandbox?: Sandbox;
  auditor?: AgentAudit;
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

function spawnProbe({ probe, cwd, env, sandbox, auditor }: LaunchOptions): OwnedProcess {
  const stdio: ("ignore" | "pipe")[] = ["ignore", "ignore", "pipe", "pipe", "pipe"];
  if (!sandbox)
    return startOwned(probe, (options, mark) =>
      spawn(process.execPath, [probe], { ...options, cwd, env: { ...env, ...mark }, stdio }),
    );
  const argv = sandbox.command([process.execPath, probe], { env });
  const [program, ...args] = auditor?.command(argv) ?? argv;
  // Nothing can leave the sandbox's own process namespace, so it needs no mark.
  return startOwned(probe, (options) =>
    spawn(program as string, args, { ...options, env: {}, stdio: onlyStreams(stdio) }),
  );
}

/**
 * Node's IPC channel has no limit on size, and throws an uncatchable error at a line that is not JSON, so this uses
 * plain pipes. There are two, since a failed write discards whatever is still to be read from the same pipe.
 */
export function launchProbe(options: LaunchOptions, { onMessage, onError }: Receiver): ProbeProcess {
  const { child, kill } = spawnProbe(options);
  const [from, to] = child.stdio.slice(3) as [Duplex, Duplex];
  for (const pipe of [from, to]) pipe.on("error", () => {});
  const closed = Promise.all(
    [from, child.stderr].map((pipe) => new Promise((resolve) => pipe?.once("close", resolve))),
  );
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
      isKilled = true;
      kill();
      for (const pipe of [to, from, child.stderr]) pipe?.destroy();
    },
  };
}
