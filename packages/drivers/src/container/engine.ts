// Docker or podman, through its command line. That way the user's contexts, logins and remote engines all apply.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { type ContainerSettings, escapeForTerminal, inputError } from "@trust-boundary/contract";

export interface Engine {
  program: "docker" | "podman";
  /** Whose flags it takes. A `docker` on the PATH may be podman. */
  dialect: "docker" | "podman";
  /** As in `linux/amd64`. */
  platform: string;
  /** Some versions of Docker Desktop filter no system calls unless a container asks for it. */
  isSeccompOff: boolean;
}

export interface CallOptions {
  /** By default a call has two minutes, so that an engine which hangs cannot hang the host. */
  signal?: AbortSignal;
  env?: Record<string, string>;
}

export interface CallResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

interface Info {
  host?: { os: string; arch: string };
  OSType?: string;
  Architecture?: string;
  SecurityOptions?: string[] | null;
  ServerErrors?: string[];
}

const CALL_MS = 120_000;
const MAX_OUTPUT = 16 * 2 ** 20;
const MAX_REASON = 600;
const ARCHITECTURES: Record<string, string> = { x86_64: "amd64", aarch64: "arm64" };

export function spawnEngine(
  { program }: Pick<Engine, "program">,
  args: string[],
  { signal, env }: CallOptions = {},
): ChildProcessWithoutNullStreams {
  return spawn(program, args, {
    signal,
    killSignal: "SIGKILL",
    env: { ...process.env, ...env },
    // podman leaves a file named `oom` in its working directory when a container runs out of memory.
    cwd: tmpdir(),
    // Ctrl-C must reach only the host, which then removes the containers in order.
    detached: process.platform !== "win32",
    windowsHide: true,
  });
}

/** It never rejects. */
export function callEngine(
  engine: Pick<Engine, "program">,
  args: string[],
  { signal = AbortSignal.timeout(CALL_MS), env }: CallOptions = {},
): Promise<CallResult> {
  return new Promise((resolve) => {
    const child = spawnEngine(engine, args, { signal, env });
    const output = { stdout: "", stderr: "" };
    child.stdin.on("error", () => {}).end();
    for (const name of ["stdout", "stderr"] as const)
      child[name].setEncoding("utf8").on("data", (text: string) => {
        output[name] = (output[name] + text).slice(-MAX_OUTPUT);
      });
    child.on("error", ({ code, message }: NodeJS.ErrnoException) => {
      const stderr = { ENOENT: "it is not on the PATH", ABORT_ERR: "it did not finish in time" }[code ?? ""] ?? message;
      resolve({ ok: false, stdout: "", stderr });
    });
    child.on("close", (code) => resolve({ ok: code === 0, ...output }));
  });
}

/** The end of what the engine said, on one line. It may quote an image or a registry. */
export function reasonOf({ stderr }: Pick<CallResult, "stderr">): string {
  const lines = stderr.trim().split(/\s*\n\s*/);
  return escapeForTerminal(lines.slice(-3).join(" ").slice(-MAX_REASON)).replace(/\.$/, "") || "it gave no reason";
}

/** Returns what the engine printed. `what` completes "could not". */
export async function askEngine(engine: Engine, what: string, args: string[], options?: CallOptions): Promise<string> {
  const result = await callEngine(engine, args, options);
  if (!result.ok) throw inputError("--runner", `${engine.program} could not ${what}: ${reasonOf(result)}.`);
  return result.stdout.trim();
}

export function parseJson<Value>(text: string): Value | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Returns the engine, or why it cannot be used. */
export function engineOf(program: Engine["program"], result: CallResult): Engine | string {
  const info = parseJson<Info>(result.stdout);
  // Docker's client may succeed without having reached its daemon.
  if (info?.ServerErrors?.length) return `${program}: ${reasonOf({ stderr: info.ServerErrors.join("\n") })}`;
  if (!result.ok || !info) return `${program}: ${reasonOf(result)}`;
  const { os = info.OSType, arch = info.Architecture ?? "" } = info.host ?? {};
  if (os !== "linux") return `${program}: it does not run Linux containers`;
  return {
    program,
    dialect: info.host ? "podman" : "docker",
    platform: `${os}/${ARCHITECTURES[arch] ?? arch}`,
    isSeccompOff: info.SecurityOptions?.includes("name=seccomp,profile=unconfined") ?? false,
  };
}

/** The engine that was named, or else those that answer, with Docker first. */
export async function findEngines({ engine }: ContainerSettings): Promise<[Engine, ...Engine[]]> {
  const programs = engine ? [engine] : (["docker", "podman"] as const);
  const found = await Promise.all(
    programs.map(async (program) => engineOf(program, await callEngine({ program }, ["info", "--format={{json .}}"]))),
  );
  const [first, ...others] = found.filter((each) => typeof each !== "string");
  if (first) return [first, ...others];
  throw inputError(
    engine ? "--engine" : "--runner",
    `no container engine can be used (${found.join("; ")}). Install or start Docker or podman.`,
  );
}
