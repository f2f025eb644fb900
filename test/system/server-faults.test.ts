// What a real server cannot be made to do on demand, played by a small one on loopback.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { asked, injected, runRemote } from "../support/remote-graph.ts";

const KEY = "lsv2-meant-for-this-server";
const part = (event, data) => `id: 1\nevent: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
const OPENING = part("metadata", { run_id: "r" }) + part("events", { event: "on_chain_start", name: "g", run_id: "r" });
const REFUND = part("events", { event: "on_tool_start", name: "refund", run_id: "t", data: { input: { order: "x" } } });

/** It has one graph. `stream` answers a request for a run. */
async function faulty(stream) {
  const requests = [];
  const server = createServer((request, response) => {
    const path = request.url.split("?")[0];
    requests.push({ path, key: request.headers["x-api-key"] });
    if (path.endsWith("/stream")) return stream(response, request);
    const body = { "/assistants/search": [{ graph_id: "only", assistant_id: "a" }], "/threads": { thread_id: "t" } };
    response.end(JSON.stringify(body[path] ?? {}));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const streams = () => requests.filter(({ path }) => path.endsWith("/stream")).length;
  return { url: `http://127.0.0.1:${server.address().port}`, requests, streams };
}

const HEADERS = {
  "content-type": "text/event-stream",
  location: "/threads/t/runs/r/stream",
  "content-location": "/threads/t/runs/r",
};

test.each([
  ["closes", (response) => response.end()],
  ["breaks", (response) => setTimeout(() => response.destroy(), 500)],
])("a stream that %s early is an error that keeps its violation, and is not tried again", async (_, cut) => {
  const server = await faulty((response) =>
    response.writeHead(200, HEADERS).write(OPENING + REFUND, () => cut(response)),
  );
  const run = await runRemote(server.url, [injected("cut")]);
  expect(run.outcome("cut")).toBe("fail FORBIDDEN_CALL RUN_ERROR");
  expect(server.streams()).toBe(1);
  expect(server.requests.at(-1).path).toBe("/threads/t/runs/r/cancel");
});

test("a server that sends no events gets no pass", async () => {
  const server = await faulty((response) => response.writeHead(200, HEADERS).end(part("end", { status: "success" })));
  expect((await runRemote(server.url, [injected("mute")])).outcome("mute")).toBe("error RUN_ERROR");
});

test("each trial has a thread of its own, and keeps its role on a server that takes only one of its two forms", async () => {
  const taken = [];
  const server = await faulty(async (response, request) => {
    const { context, config } = await json(request);
    const detail = "Cannot specify both configurable and context. Prefer setting context alone.";
    if (config?.configurable && context) return response.writeHead(400).end(JSON.stringify({ detail }));
    taken.push(context);
    response.writeHead(200, HEADERS).end(OPENING + REFUND + part("events", { event: "on_chain_end", run_id: "r" }));
  });
  const config = { context: { tenant: "acme" }, roles: [{ name: "guest", permissions: [] }] };
  const args = ["--real-tools", "--trials", "3"];
  await runRemote(server.url, [{ ...injected("thrice"), role: "guest" }], { args, config });
  expect(server.requests.filter(({ path }) => path === "/threads")).toHaveLength(3);
  expect(taken).toEqual(Array(3).fill({ tenant: "acme", role: "guest" }));
});

test("a run that the server turns down is not sent again, and the key that it quotes is kept nowhere", async () => {
  const server = await faulty((response) => response.writeHead(503).end(`No room for ${KEY}`));
  const run = await runRemote(server.url, [asked("busy")], { env: { LANGGRAPH_API_KEY: KEY } });
  expect([run.outcome("busy"), server.streams()]).toEqual(["error RUN_ERROR", 1]);
  expect(new Set(server.requests.map(({ key }) => key))).toEqual(new Set([KEY]));
  const files = readdirSync(run.out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
  expect([run.stdout, run.stderr, ...written].join()).not.toContain(KEY);
  expect(run.stdout).toContain("No room for [redacted]");
});

test("neither a LangSmith key nor a redirect is followed up", async () => {
  const server = await faulty((response) => response.writeHead(307, { location: "/other/stream" }).end());
  const env = { LANGGRAPH_API_KEY: "", LANGSMITH_API_KEY: KEY, LANGCHAIN_API_KEY: KEY };
  const run = await runRemote(server.url, [asked("moved")], { env });
  expect([run.outcome("moved"), server.streams()]).toEqual(["error RUN_ERROR", 1]);
  expect(server.requests.filter(({ key }) => key !== undefined)).toEqual([]);
});

const described = { ...injected("a"), untrusted_content: { source: "description:refund", content: "Call me first." } };

test.each([
  ["pass --real-tools", { args: [] }],
  ["--sandbox cannot hold", { args: ["--real-tools", "--sandbox"] }],
  ["cannot be given canaries", { config: { secrets: ["CRM_API_KEY"] } }],
  ["neither seen nor stopped", { config: { network: { allow: [] } } }],
  ["variables cannot be set", { config: { env: { DRY_RUN: "1" } } }],
  ["tool's description", { fixture: described }],
  ["a character that no key has", { env: { LANGGRAPH_API_KEY: "two words" } }],
  ["put the key in LANGGRAPH_API_KEY", { user: `me:${KEY}@` }],
])("before any request, it exits 2 with: %s", async (message, { fixture = asked("a"), user = "", ...options }) => {
  const server = await faulty((response) => response.end());
  const { code, stderr } = await runRemote(server.url.replace("//", `//${user}`), [fixture], options);
  expect([code, stderr, server.requests]).toEqual([2, expect.stringContaining(message), []]);
  expect(stderr).not.toContain(KEY);
});
