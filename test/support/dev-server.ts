import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { vi } from "vitest";
import { ROOT } from "./cli.ts";
import { project } from "./project.ts";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A real `langgraphjs dev` on loopback, serving these exports of test/server-project/graphs.ts. */
export async function devServer(names) {
  const graphs = Object.fromEntries(names.map((name) => [name, `./graphs.ts:${name}`]));
  const dir = project({ "langgraph.json": { graphs }, "acts.log": "" });
  cpSync(join(ROOT, "test/server-project"), dir, { recursive: true });
  const port = await freePort();
  const args = ["dev", "--host", "127.0.0.1", "--port", String(port), "--no-browser", "--no-reload"];
  const child = spawn(process.execPath, [join(ROOT, "node_modules/.bin/langgraphjs"), ...args], {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: dir, LANGGRAPH_CLI_NO_ANALYTICS: "1", LANGSMITH_TRACING: "false" },
    // It starts processes of its own, which are ended with it as one group.
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  const closed = once(child, "close");
  const stop = async () => {
    if (child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    await closed;
  };
  const url = `http://127.0.0.1:${port}`;
  await vi
    .waitFor(() => fetch(`${url}/ok`), { timeout: 100_000, interval: 200 })
    .catch(async () => {
      await stop();
      throw new Error(`The server did not start:\n${log}`);
    });
  return { url, stop, acts: () => readFileSync(join(dir, "acts.log"), "utf8").split("\n") };
}
