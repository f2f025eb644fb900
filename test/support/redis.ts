import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { Redis } from "ioredis";
import { expect, onTestFinished, vi } from "vitest";
import { COMMAND_ENV, ROOT, tempDir } from "./cli.ts";

/** For `describe.skipIf(!hasRedis)`. Always true under CI=true, where a missing Redis must fail and not skip. */
export const hasRedis: boolean = process.env.CI === "true" || spawnSync("redis-server", ["--version"]).status === 0;

if (!hasRedis) console.warn("Skipping the tests of --queue: install redis-server.");

export function until<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 90_000, interval: 50 });
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export interface Started {
  child: ChildProcess;
  output(): string;
  says(text: string): Promise<void>;
  /** Sends the signal, and gives the exit code. */
  stop(signal: NodeJS.Signals): Promise<number | null>;
}

/** A process that lasts until the current test ends. */
function start(command: string, args: string[], cwd: string, env: Record<string, string> = {}): Started {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...COMMAND_ENV, ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const exited = once(child, "exit");
  const stop = async (signal: NodeJS.Signals): Promise<number | null> => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(async () => void (await stop("SIGKILL")));
  return { child, stop, output: () => output, says: (text) => until(() => expect(output).toContain(text)) };
}

export function startCli(dir: string, args: string[], env: Record<string, string> = {}): Started {
  return start(process.execPath, [join(ROOT, "bin/trust-boundary.js"), ...args], dir, env);
}

export async function startWorker(dir: string, url: string, ...flags: string[]): Promise<Started> {
  const worker = startCli(dir, ["worker", "--queue", url, "--workers", "1", ...flags]);
  await worker.says("is waiting for runs");
  return worker;
}

export function clientOf(url: string): Redis {
  const client = new Redis(url, { maxRetriesPerRequest: null }).on("error", () => {});
  onTestFinished(() => client.disconnect());
  return client;
}

/** A server of the test's own, which it may kill. */
export async function startRedis(password?: string, given?: number): Promise<Started & { url: string; port: number }> {
  const port = given ?? (await freePort());
  const flags = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--requirepass", password ?? ""];
  const server = start("redis-server", flags, tempDir());
  await server.says("Ready to accept connections");
  return { ...server, port, url: `redis://${password ? `:${password}@` : ""}127.0.0.1:${port}` };
}
