// The two ways to start an agent's process, and the channel that each has to it.
import { type ChildProcess, fork, spawn } from "node:child_process";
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

function forked({ probe, cwd, env }: LaunchOptions, { receive }: Receiver): Launched {
  const child = fork(probe, [], { cwd, env, execArgv: [], stdio: ["ignore", "ignore", "pipe", "ipc"] });
  child.on("message", receive);
  return {
    child,
    disconnected: new Promise((resolve) => child.once("disconnect", resolve)),
    send: (message) => void child.send(message, () => {}),
    kill: () => void child.kill("SIGKILL"),
  };
}

/** Node's own end of a channel throws, past any handler, at a line that is not JSON. So the host reads this one itself. */
function sandboxed({ probe, env }: LaunchOptions, sandbox: Sandbox, { receive, fault }: Receiver): Launched {
  const [program, ...args] = sandbox.command([process.execPath, probe], {
    env: { ...env, NODE_CHANNEL_FD: "3", NODE_CHANNEL_SERIALIZATION_MODE: "json" },
  });
  const child = spawn(program as string, args, {
    env: {},
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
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
      // The whole group, since a sandbox that is still being built does not yet die with its parent.
      if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
        process.kill(-child.pid, "SIGKILL");
    },
  };
}

export function launch(options: LaunchOptions, receiver: Receiver): Launched {
  return options.sandbox ? sandboxed(options, options.sandbox, receiver) : forked(options, receiver);
}
