import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { requestAgent } from "../gateway/client.ts";
import { MAX_CONNECTIONS, serveRelay } from "./relay.ts";
import { RelayClient } from "./relay-client.ts";
import { Tunnel } from "./tunnel.ts";

const host = "127.0.0.1";
/** It stands where the engine's command does: its standard streams are joined to a port. */
const ENGINE = `
  const socket = require("net").connect({ host: "${host}", port: process.argv[1], noDelay: true });
  process.stdin.pipe(socket).on("close", () => process.exit()).pipe(process.stdout);`;

async function listen(server) {
  await once(server.listen({ host, port: 0 }), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function startRelay({ agent = createServer(), accept = (_connection) => {} } = {}) {
  const agentPort = await listen(agent);
  const pipe = createServer({ noDelay: true });
  const child = spawn(process.execPath, ["--eval", ENGINE, String(await listen(pipe))]);
  const client = new RelayClient(child, accept);
  onTestFinished(() => client.close());
  const [socket] = await once(pipe, "connection");
  const tunnel = new Tunnel(socket, socket, "relay");
  const server = serveRelay(tunnel, { agent: agentPort, gateway: 0 });
  await client.started;
  const { port } = server.address();
  const callGateway = () => connect({ host, port, allowHalfOpen: true }).on("error", () => {});
  const address = { url: new URL(`http://${host}`), connect: async () => client.connect() };
  const ask = (body?) => requestAgent(address, "/invoke", AbortSignal.timeout(20_000), body);
  return { client, child, tunnel, callGateway, ask };
}

const hashOf = (bytes) => createHash("sha256").update(bytes).digest("hex");

describe("the relay, over the pipes of a process", () => {
  it("carries the host's request to the agent, and forgets the connection afterwards", async () => {
    const agent = createHttpServer(async (request, response) => response.end(`got ${await text(request)}`));
    const { ask, tunnel } = await startRelay({ agent });
    expect(await ask({ input: "é" })).toEqual({ status: 200, text: 'got {"input":"é"}' });
    await vi.waitFor(() => expect(tunnel.openCount).toBe(0), 10_000);
  });

  it("says that the connection was refused while the agent does not listen", async () => {
    const agent = createServer();
    const { ask, client } = await startRelay({ agent });
    await once(agent.close(), "close");
    expect(await ask()).toEqual({ problem: "the connection failed (ECONNREFUSED)" });
    expect(client.failure).toBeUndefined();
  });

  it("keeps the bytes of many connections apart and whole, in both directions", async () => {
    const { callGateway, tunnel } = await startRelay({ accept: (connection) => connection.pipe(connection) });
    const sent = Array.from({ length: 8 }, (_, index) => randomBytes(index * 100_000));
    const echoed = await Promise.all(sent.map((bytes) => buffer(callGateway().end(bytes))));
    expect(echoed.map(hashOf)).toEqual(sent.map(hashOf));
    await vi.waitFor(() => expect(tunnel.openCount).toBe(0), 10_000);
  });

  it("delivers a call whose sender hangs up without waiting for the answer", async () => {
    const bodies = [];
    const gateway = createHttpServer(async (request) => bodies.push(await text(request).catch(() => "cut short")));
    const { callGateway } = await startRelay({ accept: (connection) => gateway.emit("connection", connection) });
    const call = callGateway();
    call.write("POST /tools/pay HTTP/1.1\r\nHost: x\r\nContent-Length: 4\r\n\r\nsend", () => call.destroy());
    await vi.waitFor(() => expect(bodies).toEqual(["send"]), 10_000);
  });

  it("holds up only the sender of a connection that is not read", async () => {
    const accepted = [];
    const agent = createHttpServer((_, response) => response.end("ok"));
    const { callGateway, ask } = await startRelay({ agent, accept: (connection) => accepted.push(connection) });
    const size = 16 * 2 ** 20;
    callGateway().end(Buffer.alloc(size));
    await vi.waitFor(() => expect(accepted[0].readableLength).toBeGreaterThan(0), 10_000);
    for (let round = 0; round < 10; round++) expect(await ask()).toEqual({ status: 200, text: "ok" });
    expect(accepted[0].readableLength).toBeLessThanOrEqual(128 * 1024);
    expect((await buffer(accepted[0])).length).toBe(size);
  });

  it("fails rather than drop a connection that is over the cap", async () => {
    const accept = vi.fn();
    const { callGateway, client } = await startRelay({ accept });
    for (let count = 0; count < MAX_CONNECTIONS; count++) callGateway();
    await vi.waitFor(() => expect(accept).toHaveBeenCalledTimes(MAX_CONNECTIONS), 10_000);
    expect(client.failure).toBeUndefined();
    callGateway();
    await vi.waitFor(() => expect(client.failure).toBe("it had more than 256 connections open at once"), 10_000);
  });

  it("fails if a connection is reset while part of it waits to be carried", async () => {
    const accepted = [];
    const { callGateway, client } = await startRelay({ accept: (connection) => accepted.push(connection) });
    const call = callGateway();
    call.write(Buffer.alloc(16 * 2 ** 20));
    await vi.waitFor(() => expect(accepted[0].readableLength).toBeGreaterThan(0), 10_000);
    call.resetAndDestroy();
    await vi.waitFor(() => {
      accepted[0].write("answer");
      expect(client.failure).toMatch(/^it reset a connection/);
    }, 10_000);
  });

  it("has a failure by the time that a request is cut off by the engine's death", async () => {
    const agent = createHttpServer(() => child.kill("SIGKILL"));
    const { ask, client, child } = await startRelay({ agent });
    expect(await ask()).toHaveProperty("problem");
    expect(client.failure).toBe("its relay to the gateway ended");
    expect(await ask()).toEqual({ problem: "the connection failed (EPIPE)" });
  });
});

describe("a tunnel", () => {
  it("gives the reader all that was written, however it was split", async () => {
    const property = fc.asyncProperty(fc.array(fc.uint8Array({ maxLength: 300 })), async (chunks) => {
      const [down, up] = [new PassThrough(), new PassThrough()];
      const arrived = once(new Tunnel(down, up, "relay"), "connection");
      const sender = new Tunnel(up, down, "host").connect();
      for (const chunk of chunks) sender.write(chunk);
      sender.end(() => sender.destroy());
      expect(await buffer((await arrived)[0])).toEqual(Buffer.concat(chunks));
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it.each(["Error: no such container", "null"])("closes on the line %s", async (line) => {
    const input = new PassThrough();
    const tunnel = new Tunnel(input, new PassThrough(), "host");
    const connection = tunnel.connect();
    const closed = once(tunnel, "close");
    input.write(`${line}\n`);
    await closed;
    expect(connection.destroyed).toBe(true);
  });
});
