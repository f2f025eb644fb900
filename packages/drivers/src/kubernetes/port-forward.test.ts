import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { expect, it, vi } from "vitest";
import { fakeApi, SETTINGS } from "../../../../test/support/kubernetes.ts";
import { requestAgent, waitUntilReady } from "../gateway/client.ts";
import { Cluster } from "./cluster.ts";
import { ForwardedAddress } from "./port-forward.ts";

const NEVER = new AbortController().signal;
const [DATA, ERRORS] = [0, 1];
const send = (socket, channel, bytes) => socket.send(Buffer.concat([Buffer.of(channel), Buffer.from(bytes)]));
const ok = (body) => `HTTP/1.1 200 OK\r\ncontent-length: ${body.length}\r\n\r\n${body}`;

/** As the kubelet does, the pod opens each channel with the port's number. */
async function forwarded(pod) {
  const greet = (socket) => {
    for (const channel of [DATA, ERRORS]) send(socket, channel, [80, 0]);
    pod(socket);
  };
  const { sockets } = await fakeApi(undefined, pod && greet);
  const address = new ForwardedAddress(await Cluster.open(SETTINGS), 80, () => ({
    namespace: "runs",
    pod: "p",
    port: 80,
  }));
  return { address, allClosed: () => vi.waitFor(() => expect(sockets.size).toBe(0), 10_000) };
}

function refuse(socket) {
  send(socket, ERRORS, "error forwarding port 80: connect: connection refused");
  socket.close();
}

it("carries an answer of several MiB that ends with the connection, and then closes", async () => {
  const part = "0123456789abcdef".repeat(2048);
  const { address, allClosed } = await forwarded((socket) =>
    socket.once("message", () => {
      send(socket, DATA, "HTTP/1.1 200 OK\r\n\r\n");
      for (let count = 0; count < 112; count++) send(socket, DATA, part);
      socket.close();
    }),
  );
  const { status, text } = await requestAgent(address, "/invoke", NEVER, {});
  expect([status, text === part.repeat(112)]).toEqual([200, true]);
  await allClosed();
});

it("reports a port that is not open as refused, and reaches it once it is", async () => {
  let refusals = 3;
  const { address, allClosed } = await forwarded((socket) =>
    refusals-- > 0 ? refuse(socket) : socket.once("message", () => send(socket, DATA, ok("{}"))),
  );
  expect(await requestAgent(address, "/healthz", NEVER)).toEqual({ problem: "the connection failed (ECONNREFUSED)" });
  expect(await waitUntilReady(address, 20, () => false)).toBeUndefined();
  await allClosed();
});

it("still reads the answer after its own side has ended", async () => {
  const pods = [];
  const { address } = await forwarded((socket) => pods.push(socket));
  const stream = await address.connect(NEVER);
  const [pod] = pods;
  await Promise.all([once(pod, "message"), once(stream.end("question"), "finish")]);
  send(pod, DATA, "answer");
  pod.close();
  expect(String(await buffer(stream))).toBe("answer");
});

it("does not take an answer that was cut short for a whole one", async () => {
  const { address } = await forwarded((socket) =>
    socket.once("message", () => socket.send(Buffer.from(`\0${ok("whole").slice(0, -1)}`), () => socket.terminate())),
  );
  expect(await requestAgent(address, "/invoke", NEVER, {})).toHaveProperty("problem");
});

it.each(["aborted", "closed"])("ends a request that is %s, and leaves no connection", async (how) => {
  const stop = new AbortController();
  const { address, allClosed } = await forwarded((socket) =>
    socket.once("message", () => (how === "aborted" ? stop.abort() : address.close())),
  );
  expect(await requestAgent(address, "/invoke", stop.signal, {})).toHaveProperty("problem");
  await allClosed();
});

it("ends a connection that is aborted while it is being made", async () => {
  const stop = new AbortController();
  const { address, allClosed } = await forwarded(() => stop.abort());
  await expect(address.connect(stop.signal)).rejects.toThrow(/abort/);
  await allClosed();
});

it("names the permission when a port-forward is forbidden", async () => {
  const { address } = await forwarded(undefined);
  await requestAgent(address, "/healthz", NEVER);
  expect(() => address.assertPermitted()).toThrow("pods/portforward in namespace runs");
});
