// Pods as the runner asks for them, and a small Kubernetes API on loopback whose answers a test chooses.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { podsOf } from "../../packages/drivers/src/kubernetes/pod-specs.ts";
import { tempDir } from "./cli.ts";

const { WebSocketServer } = createRequire(createRequire(import.meta.url).resolve("@kubernetes/client-node"))("ws");

export const SETTINGS = { kind: "kubernetes", namespace: "runs" };
export const AGENT = {
  runId: "20260301-100000000-abcdef",
  image: `registry.test/agent@sha256:${"a".repeat(64)}`,
  port: 8080,
  cpu: 1,
  memoryMiB: 1024,
  readySeconds: 120,
  deadline: 600_000,
  runner: SETTINGS,
};

export function plannedPods(agent = {}, installation = {}) {
  return podsOf({
    agent: { ...AGENT, ...agent },
    installation: { helperImage: "registry.test/helper:1", imagePullSecrets: [], ...installation },
    startId: "0a",
    gatewayUrl: "http://192.0.2.9:9000",
    token: "run-token",
    now: 0,
  });
}

export const refusal = (code, message) => ({ kind: "Status", code, message });

/**
 * Starts the API and points KUBECONFIG at it, until the test ends. `answer` gives each request's body, a `refusal`, or
 * nothing for a 404. `forward` is given each port-forward's WebSocket, and without it a port-forward is forbidden.
 */
export async function fakeApi(answer = () => undefined, forward = undefined) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://api");
    const body = JSON.parse((await text(request)) || "null");
    const asked = {
      route: `${request.method} ${pathname.split("/namespaces/")[1]}`,
      query: Object.fromEntries(searchParams),
      body,
    };
    requests.push(asked);
    const given = answer(asked) ?? refusal(404, "not found");
    response.writeHead(given.code ?? 200, { "content-type": "application/json" }).end(JSON.stringify(given));
  }).listen(0, "127.0.0.1");
  const sockets = new WebSocketServer({ server, verifyClient: (_, done) => done(Boolean(forward), 403) });
  sockets.on("connection", (socket) => forward(socket));
  await once(server, "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    for (const socket of sockets.clients) socket.terminate();
    await close();
  });

  const file = join(tempDir(), "kubeconfig");
  const cluster = { server: `http://127.0.0.1:${server.address().port}`, "insecure-skip-tls-verify": true };
  writeFileSync(
    file,
    JSON.stringify({
      clusters: [{ name: "c", cluster }],
      users: [{ name: "u", user: {} }],
      contexts: [{ name: "test", context: { cluster: "c", user: "u" } }],
      "current-context": "test",
    }),
  );
  vi.stubEnv("KUBECONFIG", file);
  vi.stubEnv("EVAL_GATEWAY_ADMIN_TOKEN", "");
  return { requests, sockets: sockets.clients, close, file };
}
