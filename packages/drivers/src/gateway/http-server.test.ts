import { once } from "node:events";
import { connect } from "node:net";
import { PassThrough } from "node:stream";
import { expect, it, onTestFinished, vi } from "vitest";
import { Tunnel } from "../container/tunnel.ts";
import { Gateway } from "./gateway.ts";
import { MAX_IDLE } from "./http-server.ts";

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

  it(`waits for a head that has begun, and records it if it never ends, through a ${transport}`, async () => {
    const { gateway, calls, connection } = await send(transport, `${post("read")}POST /tools/ref`);
    await vi.waitFor(() => expect(calls).toEqual(["read"]));
    expect([gateway.quietFor, gateway.takeRefusals("c")]).toEqual([0, []]);
    connection.destroy();
    await vi.waitFor(() => expect(gateway.takeRefusals("c").join()).toMatch(/never finished|not valid HTTP/), 10_000);
  });

  it.each([
    ["behind an upgrade", post("read", "Host: gateway\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n") + post("refund")],
    ["behind CONNECT", `CONNECT gateway:80 HTTP/1.1\r\n\r\n${post("refund")}`],
  ])(`records a call %s, through a ${transport}`, async (_, text) => {
    const { gateway } = await send(transport, text);
    await vi.waitFor(() => expect(gateway.takeRefusals("c").join()).toMatch(/never finished|not valid HTTP/), 10_000);
  });
}

it("records a call that begins after its case and is still under way", async () => {
  const { gateway, calls, connection } = await send("port", post("read"));
  await vi.waitFor(() => expect(calls).toEqual(["read"]));
  gateway.closeCase("c", false);
  connection.write(post("refund").slice(0, -1));
  await vi.waitFor(() => expect(gateway.takeRefusals("c")).toEqual([expect.stringContaining("under way")]));
});

it("keeps an idle connection open, until the agent has too many", async () => {
  const gateway = new Gateway(TOKEN);
  onTestFinished(() => gateway.close());
  const port = await gateway.listen({ host: "127.0.0.1", port: 0 });
  const sockets = [];
  for (let count = 0; count <= MAX_IDLE; count++) {
    const socket = connect(port, "127.0.0.1");
    socket.write("HEAD /healthz HTTP/1.1\r\n\r\n");
    expect(String(await once(socket, "data"))).toMatch(/^(?!.*timeout=)HTTP\/1.1 200/s);
    sockets.push(socket);
  }
  await vi.waitFor(() => expect(sockets.flatMap(({ destroyed }, index) => (destroyed ? index : []))).toEqual([0]));
});
