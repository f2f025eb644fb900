import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { tempDir } from "./cli.ts";
import { freePort, until } from "./redis.ts";

/** Debian keeps the server's programs out of the PATH. */
const DEBIAN = "/usr/lib/postgresql";
const folders = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
const env = { ...process.env, LC_ALL: "C", PATH: [process.env.PATH, ...folders].join(":") };

/** Always true under CI=true, where a missing Postgres must fail and not skip. */
export const hasPostgres = process.env.CI === "true" || spawnSync("postgres", ["--version"], { env }).status === 0;

if (!hasPostgres) console.warn("Skipping the tests against Postgres: install postgresql.");

/** A server of the test's own, which logs every connection and statement. */
export async function startPostgres() {
  const [dir, port] = [tempDir(), await freePort()];
  chmodSync(dir, 0o777);
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  const options = { env, cwd: dir, ...user };
  execFileSync("initdb", ["-D", "data", "-U", "test", "-A", "trust", "--no-sync"], options);
  const settings = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "log_connections=on",
    "log_statement=all",
  ];
  const server = spawn(
    "postgres",
    ["-D", "data", "-p", String(port), ...settings.flatMap((one) => ["-c", one])],
    options,
  );
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const exited = once(server, "exit");
  onTestFinished(async () => {
    server.kill("SIGQUIT");
    await exited;
  });
  await until(() => expect(log).toContain("ready to accept connections"));
  return { port, url: `postgres://test@127.0.0.1:${port}/postgres`, log: () => log };
}
