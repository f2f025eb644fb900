// Starts an agent's process, with a channel to it.
import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import type { HostMessage, ProbeMessage } from "@trust-boundary/contract";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { MessageReader } from "./message-reader.ts";

export interface LaunchOptions {
  probe: string;
  cwd: string;
  env: Record<string, string>;
  sandbox?: Sandbox;
}

export interface Launched {
  child: ChildProcess;
  /** Settles when no more messages can come. */
  disconnected: Promise<unknown>;
  /** A failed write means that the process is gone, which its exit reports. */
  send(message: HostMessage): void;
  kill(): void;
}

export interface Receiver {
  receive(message: ProbeMessage): void;
  fault(error: unknown): void;
}

function spawned({ probe, cwd, env, sandbox }: LaunchOptions): ChildProcess {
  const stdio: StdioOptions = ["ignore", "ignore", "pipe", "pipe"];
  if (!sandbox) return spawn(process.execPath, [probe], { cwd, env, stdio });
  const [program, ...args] = sandbox.command([process.execPath, probe], { env });
  return spawn(program as string, args, { env: {}, detached: true, stdio });
}

/** Node's own channel has no limit on size, and throws past any handler at a line that is not JSON. So this is a plain pipe. */
export function launch(options: LaunchOptions, { receive, fault }: Receiver): Launched {
  const child = spawned(options);
  const channel = child.stdio[3] as Duplex;
  const reader = new MessageReader();
  channel.setEncoding("utf8").on("error", () => {});
  channel.on("data", (text: string) => {
    try {
      for (const message of reader.read(text)) if (!channel.destroyed) receive(message);
    } catch (error) {
      fault(error);
    }
  });
  return {
    child,
    disconnected: new Promise((resolve) => channel.once("close", resolve)),
    send(message) {
      if (message.type !== "reply") reader.renew();
      channel.write(`${JSON.stringify(message)}\n`);
    },
    kill() {
      channel.destroy();
      if (!options.sandbox) child.kill("SIGKILL");
      // The whole group, since a sandbox that is still being built does not yet die with its parent.
      else if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
        process.kill(-child.pid, "SIGKILL");
    },
  };
}
