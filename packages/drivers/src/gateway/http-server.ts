// The HTTP server of both gateways. Node answers or drops some requests by itself, never passes on one whose head does
// not end, and closes idle connections. Each would lose a call that the agent meant to make, so none is left to Node.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { RequestFraming } from "./request-framing.ts";
import { sendJson } from "./respond.ts";

export interface Handlers {
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>;
  refuse(source: string, refusal: string): void;
  /** Told when a request's head has begun to arrive on a connection, and when it no longer is arriving. */
  noteUnderWay(source: string, connection: object, isUnderWay: boolean): void;
}

const NOT_HTTP = "A request was refused: it is not valid HTTP.";
const UNREAD = "A request was refused: it was never finished, or came after one that switches protocols.";
/** For each address. An agent that has more has most likely forgotten the one that it used longest ago. */
export const MAX_IDLE = 128;

/** An IPv4 client of a server on `::` has an address of the form `::ffff:10.0.0.1`. */
export function sourceOf(socket: Socket): string {
  return (socket.remoteAddress ?? "").replace(/^::ffff:(?=\d+\.)/, "");
}

export function createGatewayServer({ serve, refuse, noteUnderWay }: Handlers): Server {
  // A connection that has closed no longer knows its address.
  const connections = new WeakMap<object, { source: string; framing: RequestFraming }>();
  /** The address of each connection that has been answered and has sent nothing since. The oldest comes first. */
  const idle = new Map<Socket, string>();
  const noteIdle = (socket: Socket, source: string): void => {
    if (!socket.destroyed) idle.set(socket, source);
    const own = [...idle.keys()].filter((each) => idle.get(each) === source);
    for (const oldest of own.slice(0, -MAX_IDLE)) oldest.destroy();
  };
  const handle = (request: IncomingMessage, response: ServerResponse): void => {
    const { socket, method = "", url, headers } = request;
    const { source = "", framing } = connections.get(socket) ?? {};
    framing?.noteRequest(headers);
    response.once("finish", () => noteIdle(socket, source));
    if (["GET", "HEAD"].includes(method) && url === "/healthz") sendJson(response, 200, { status: "ok" });
    else serve(request, response).catch(() => response.destroy());
  };
  const noTimeouts = { keepAliveTimeout: 0, headersTimeout: 0, requestTimeout: 0 };
  // TCP's own keep-alive finds the connections of a pod that has gone.
  const options = { ...noTimeouts, keepAlive: true, keepAliveInitialDelay: 60_000, requireHostHeader: false };
  const server = createServer(options, handle).on("checkExpectation", handle);
  server.on("clientError", (error: NodeJS.ErrnoException, socket) => {
    if (error.code?.startsWith("HPE_")) {
      refuse(connections.get(socket)?.source ?? "", NOT_HTTP);
      connections.delete(socket);
    }
    socket.destroy();
  });
  // This listener comes after the server's own, so the parser has had each chunk first.
  server.on("connection", (socket: Socket) => {
    const [source, framing] = [sourceOf(socket), new RequestFraming()];
    connections.set(socket, { source, framing });
    const end = (): void => {
      idle.delete(socket);
      if (connections.delete(socket) && ["head", "dropped"].includes(framing.state)) refuse(source, UNREAD);
      noteUnderWay(source, socket, false);
    };
    socket.once("close", end).on("data", (chunk: Buffer) => {
      idle.delete(socket);
      framing.push(chunk);
      noteUnderWay(source, socket, framing.state === "head" || framing.state === "dropped");
      if (framing.state === "dropped") socket.destroy();
    });
  });
  return server;
}
