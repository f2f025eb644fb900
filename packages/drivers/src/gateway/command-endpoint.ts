// Starts an agent from a command. The host owns the process, and so can kill it.
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import { AgentAudit } from "../audit/agent-audit.ts";
import { ExitCause } from "../core/exit-cause.ts";
import { startOwned } from "../core/owned-process.ts";
import type { AuditOptions } from "../core/types.ts";
import { WorkloadRecorder } from "../core/workload.ts";
import { onlyStreams } from "../sandbox/descriptors.ts";
import { requestAgent, waitUntilReady } from "./client.ts";
import type { AgentEndpoint } from "./endpoint.ts";
import { Gateway } from "./gateway.ts";
import type { OpenTransport } from "./transport.ts";

export interface SpawnOptions {
  command: string | string[];
  cwd: string;
  /** The probe's entry file. */
  probe: string;
  env: Record<string, string>;
  seconds: number;
  openTransport: OpenTransport;
  redact: (text: string) => string;
  isSandboxed?: boolean;
  audit?: AuditOptions;
}

const STREAMS: ("ignore" | "pipe")[] = ["ignore", "ignore", "pipe"];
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
  probe,
  env,
  seconds,
  openTransport,
  redact,
  isSandboxed,
  audit,
}: SpawnOptions): Promise<AgentEndpoint> {
  const gateway = new Gateway();
  const { wrap, port, gatewayPort, address, close: closeTransport } = await openTransport(gateway);
  const gatewayUrl = `http://127.0.0.1:${gatewayPort}`;
  const workload = new WorkloadRecorder({ internal: [`127.0.0.1:${gatewayPort}`, `127.0.0.1:${port}`] });
  const listenAt = { HOST: "127.0.0.1", PORT: String(port), EVAL_AGENT_PORT: String(port) };
  const argv = argvOf(command);
  const program = wrap({
    argv,
    env: { ...env, ...listenAt, EVAL_GATEWAY_URL: gatewayUrl, EVAL_RUN_TOKEN: gateway.token },
  });
  const isAgent = (started: string[]): boolean => started[0] === argv[0] && started.length === argv.length;
  const auditor = audit && new AgentAudit(audit, isAgent, () => abandon());
  const [file, ...args] = auditor?.command(program.argv) ?? program.argv;
  // On Windows a launcher such as npm is a .cmd file, which Node's own `spawn` neither finds nor starts.
  const { child, kill } = startOwned(probe, (options, mark) =>
    spawn(file as string, args, {
      ...options,
      cwd,
      env: { ...program.env, ...mark },
      stdio: isSandboxed ? onlyStreams(STREAMS) : STREAMS,
      windowsVerbatimArguments: !Array.isArray(command),
    }),
  );
  const cause = new ExitCause(child);
  workload.started({ pid: child.pid });
  let stderr = "";
  child.stderr?.on("data", (text: string) => {
    stderr = cause.isOutOfHeap ? "" : (stderr + text).slice(-STDERR.kept);
  });
  let ended: string | undefined;
  const end = (how: string): void => {
    if (ended !== undefined) return;
    ended = how;
    kill();
    auditor?.close();
    closeTransport();
  };
  child.on("error", (error) => end(`it could not be started (${error.message})`));
  child.on("exit", () => end(cause.describe()));

  const ready = waitUntilReady(address, seconds, () => ended !== undefined).then(async (failure) => {
    auditor?.endLoad(true);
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
    child.stderr?.destroy();
    gateway.close();
  };
  process.once("exit", close);
  return {
    gateway,
    workload,
    gatewayUrl,
    invoke: (body, signal) => requestAgent(address, "/invoke", signal, body),
    ready,
    auditor,
    get ended() {
      return ended;
    },
    abandon,
    close,
  };
}
