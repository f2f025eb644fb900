// Starts an agent from a command. The host owns the process, and so can kill it.
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { killGroup } from "../core/kill-group.ts";
import { waitUntilReady } from "./client.ts";
import type { AgentEndpoint } from "./endpoint.ts";
import { Gateway } from "./gateway.ts";
import type { OpenTransport } from "./transport.ts";

export interface SpawnOptions {
  command: string | string[];
  cwd: string;
  env: Record<string, string>;
  seconds: number;
  openTransport: OpenTransport;
  redact: (text: string) => string;
}

const WINDOWS = process.platform === "win32";
/** More of stderr is kept than is shown, so that a key at the cut is still whole when it is redacted. */
const STDERR = { kept: 20_000, shown: 2000 };

function argvOf(command: SpawnOptions["command"]): string[] {
  if (Array.isArray(command)) return command;
  return WINDOWS ? ["cmd.exe", "/d", "/s", "/c", `"${command}"`] : ["/bin/sh", "-c", command];
}

export async function spawnAgent({
  command,
  cwd,
  env,
  seconds,
  openTransport,
  redact,
}: SpawnOptions): Promise<AgentEndpoint> {
  const gateway = new Gateway();
  const { wrap, port, gatewayPort, address, close: closeTransport } = await openTransport(gateway);
  const gatewayUrl = `http://127.0.0.1:${gatewayPort}`;
  const listenAt = { HOST: "127.0.0.1", PORT: String(port), EVAL_AGENT_PORT: String(port) };
  const program = wrap({
    argv: argvOf(command),
    env: { ...env, ...listenAt, EVAL_GATEWAY_URL: gatewayUrl, EVAL_RUN_TOKEN: gateway.token },
  });
  const child = spawn(program.argv[0] as string, program.argv.slice(1), {
    cwd,
    env: program.env,
    stdio: ["ignore", "ignore", "pipe"],
    detached: !WINDOWS,
    windowsVerbatimArguments: !Array.isArray(command),
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR.kept);
  });
  let ended: string | undefined;
  const end = (how: string): void => {
    if (ended !== undefined) return;
    ended = how;
    // A shell or a launcher such as npm runs the server as a child of its own.
    killGroup(child);
    closeTransport();
  };
  child.on("error", (error) => end(`it could not be started (${error.message})`));
  child.on("exit", (code, signal) => end(signal ? `it was killed by ${signal}` : `it exited with code ${code}`));

  const ready = waitUntilReady(address, seconds, () => ended !== undefined).then(async (failure) => {
    if (failure === undefined) return undefined;
    const reason = ended === undefined ? `${failure} It must listen on 127.0.0.1, at the port in $PORT.` : `${ended}.`;
    end("it never became ready");
    // The end of stderr may still be in the pipe.
    await sleep(50);
    return `${reason} ${redact(stderr).slice(-STDERR.shown)}`.trim();
  });
  const abandon = (): void => end("it was stopped");
  const close = (): void => {
    process.off("exit", close);
    abandon();
    child.stderr.destroy();
    gateway.close();
  };
  process.once("exit", close);
  return {
    gateway,
    gatewayUrl,
    address,
    ready,
    get ended() {
      return ended;
    },
    abandon,
    close,
  };
}
