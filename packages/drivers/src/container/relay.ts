// Joins the loopback ports of the agent's network namespace to the tunnel. It must import nothing but Node.
import { connect, createServer, type Server, type Socket } from "node:net";
import { type Duplex, finished } from "node:stream";
import type { ProbeReport } from "./probe.ts";
import type { Tunnel } from "./tunnel.ts";

export type RelayNote =
  { kind: "probed"; report: ProbeReport } | { kind: "listening"; port: number } | { kind: "failed"; reason: string };

export interface RelayPorts {
  agent: number;
  gateway: number;
}

export const MAX_CONNECTIONS = 256;
const host = "127.0.0.1";

function join(socket: Socket, channel: Duplex): void {
  socket.pipe(channel).pipe(socket);
  // Each side is closed only once what was read from the other has been passed on.
  socket.on("close", () => finished(channel.end(), { readable: false }, () => channel.destroy()));
  channel.on("close", () => socket.destroySoon());
}

function carryToAgent(channel: Duplex, port: number): void {
  const socket = connect({ host, port, allowHalfOpen: true });
  const refuse = (error: Error): void => void channel.destroy(error);
  socket.once("error", refuse).once("connect", () => {
    socket.off("error", refuse).on("error", () => {});
    if (socket.localPort !== port) return join(socket, channel);
    // While nothing listens on a high port, the kernel may pick that very port to connect from.
    socket.resetAndDestroy();
    refuse(Object.assign(new Error("Nothing listens."), { code: "ECONNREFUSED" }));
  });
}

/** A call that is not carried cannot be judged, so the relay tells the host and ends rather than drop one. */
export function serveRelay(tunnel: Tunnel<RelayNote>, ports: RelayPorts): Server {
  const fail = (reason: string): void => {
    tunnel.tell({ kind: "failed", reason });
    tunnel.close();
  };
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    socket.on("error", () => {
      if (socket.readableLength > 0) fail("it reset a connection to the gateway before all of it had been carried");
    });
    if (tunnel.openCount >= MAX_CONNECTIONS) {
      socket.destroy();
      fail(`it had more than ${MAX_CONNECTIONS} connections open at once`);
    } else join(socket, tunnel.connect());
  });
  server.on("error", (error) => fail(`its relay to the gateway failed (${error.message})`));
  tunnel.on("connection", (channel) => carryToAgent(channel, ports.agent)).on("close", () => server.close());
  return server.listen({ host, port: ports.gateway }, () =>
    tunnel.tell({ kind: "listening", port: (server.address() as { port: number }).port }),
  );
}
