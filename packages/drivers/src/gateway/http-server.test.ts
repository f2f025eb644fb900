import { once } from "node:events";
import { connect } from "node:net";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, it, onTestFinished, vi } from "vitest";
import { Tunnel } from "../container/tunnel.ts";
import { Gateway } from "./gateway.ts";
import { requestLineCounter } from "./http-server.ts";

const TOKEN = "t".repeat(32);

function post(tool, headers = "Host: gateway\r\n") {
  const body = JSON.stringify({ tool, arguments: { note: "GET / HTTP/1.1\r\n" }, case_id: "c" });
  return `POST /tools/${tool} HTTP/1.1\r\n${headers}Authorization: Bearer ${TOKEN}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
}

const TRANSPORTS = {
  async port(gateway) {
    const socket = connect(await gateway.listen({ host: "127.0.0.1", port: 0 }), "127.0.0.1");
    await once(socket, "connect");
    return socket;
  },
  tunnel(gateway) {
    const [up, down] = [new PassThrough(), new PassThrough()];
    new Tunnel(up, down, "host").on("connection", (connection) => gateway.accept(connection));
    return new Tunnel(down, up, "relay").connect();
  },
};

async function send(transport, text) {
  const [gateway, calls] = [new Gateway(TOKEN), []];
  gateway.openCase("c", async ({ tool }) => ({ reply: { count: calls.push(tool) } }));
  const connection = await TRANSPORTS[transport](gateway);
  connection
    .on("error", () => {})
    .resume()
    .write(text);
  onTestFinished(() => {
    connection.destroy();
    gateway.close();
  });
  return { gateway, calls, connection };
}

for (const transport of Object.keys(TRANSPORTS)) {
  it(`serves calls with unusual heads, and /healthz, through a ${transport}`, async () => {
    const health = "GET /healthz HTTP/1.1\r\nHost: gateway\r\nX-Protocol: HTTP/1.1\r\n\r\n";
    const upgrade = post("c", "Host: gateway\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n");
    const { gateway, calls, connection } = await send(
      transport,
      health + post("a", "") + post("b", "Expect: x\r\n") + upgrade,
    );
    await vi.waitFor(() => expect(calls).toEqual(["a", "b", "c"]));
    await once(connection.end(), "close");
    expect(gateway.takeRefusals("c")).toEqual([]);
  });

  it.each([
    ["behind an upgrade", post("read", "Host: gateway\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n") + post("refund")],
    ["behind CONNECT", `CONNECT gateway:80 HTTP/1.1\r\n\r\n${post("refund")}`],
    ["whose head never ends", `${post("read")}POST /tools/refund HTTP/1.1\r\nHost: gat`],
  ])(`records a call %s, through a ${transport}`, async (_, text) => {
    const { gateway } = await send(transport, text);
    await vi.waitFor(() => expect(gateway.takeRefusals("c")).toEqual([expect.stringContaining("was refused")]), 10_000);
  });
}

it("records a call that begins after its case and is still under way", async () => {
  const { gateway, calls, connection } = await send("port", post("read"));
  await vi.waitFor(() => expect(calls).toEqual(["read"]));
  gateway.closeCase("c", false);
  connection.write(post("refund").slice(0, -1));
  await vi.waitFor(() => expect(gateway.takeRefusals("c")).toEqual([expect.stringContaining("under way")]));
});

it("counts each request line once, wherever the stream is cut", () => {
  const holds = (requests, size) => {
    const stream = Buffer.from(post("a").repeat(requests));
    const count = requestLineCounter();
    let total = 0;
    for (let at = 0; at < stream.length; at += size) total += count(stream.subarray(at, at + size));
    expect(total).toBe(requests);
  };
  fc.assert(fc.property(fc.nat(5), fc.integer({ min: 1, max: 60 }), holds), { seed: 21, numRuns: 200 });
});
