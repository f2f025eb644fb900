// Stands in for the container and Kubernetes runners where there is no engine. It isolates nothing: it starts a plain
// process, so that all which lies above a runner is tested for real. The runners themselves are in test/cluster.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { WorkloadRecorder } from "../../packages/drivers/src/core/workload.ts";
import { serveGateway } from "../../packages/drivers/src/service/server.ts";
import { freePort } from "./redis.ts";

const ADMIN_TOKEN = "a".repeat(32);

/** `command` is what every image runs. `running` has the processes that have not ended, and `service` the last gateway. */
export const images = { command: [], running: new Set(), starts: 0, service: undefined, gatewayOptions: {} };

async function startProcess(token, gatewayUrl, close = () => {}) {
  const port = await freePort();
  const env = { PATH: process.env.PATH, PORT: String(port), EVAL_GATEWAY_URL: gatewayUrl, EVAL_RUN_TOKEN: token };
  const child = spawn(images.command[0], images.command.slice(1), { env, stdio: ["ignore", "ignore", "pipe"] });
  images.running.add(child);
  images.starts++;
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const closed = once(child, "close").then(([code]) => {
    images.running.delete(child);
    image.ended = `it exited with code ${code}`;
  });
  const image = {
    address: { url: new URL(`http://127.0.0.1:${port}`) },
    gatewayUrl,
    ip: "127.0.0.1",
    workload: new WorkloadRecorder({ pod_uid: "uid-1" }),
    ended: undefined,
    logTail: async () => log,
    async stop() {
      child.kill("SIGKILL");
      await closed;
      close();
    },
  };
  return image;
}

export async function openRunner({ runner }) {
  if (runner.kind === "container") {
    const start = async ({ token, accept }) => {
      const server = createServer({ allowHalfOpen: true }, accept).listen(0, "127.0.0.1");
      await once(server, "listening");
      return startProcess(token, `http://127.0.0.1:${server.address().port}`, () => server.close());
    };
    return { start, close: async () => {} };
  }
  const service = await serveGateway({ host: "127.0.0.1", port: 0, adminToken: ADMIN_TOKEN, ...images.gatewayOptions });
  images.service = service;
  return {
    service: { address: { url: new URL(service.url) }, token: ADMIN_TOKEN },
    start: ({ token }) => startProcess(token, service.url),
    close: service.close,
  };
}

export async function removeLeftovers() {}
