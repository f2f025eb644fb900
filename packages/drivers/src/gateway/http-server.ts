// The HTTP server of both gateways. Node answers or drops some requests by itself, and never passes on one whose head
// does not end. Each may still be a call that the agent meant to make, so each is reported as a refusal.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { LINGER_MS } from "./limits.ts";
import { sendJson } from "./respond.ts";

export interface Handlers {
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** The connection may have closed by now. */
  refuse(connection: Duplex, refusal: string): void;
}

const NOT_HTTP = "A request was refused: it is not valid HTTP.";
const UNREAD = "A request was refused: it was never finished, or came after one that switches protocols.";
/** JSON cannot hold this, and a header that is only `HTTP/1.1` does not match. */
const END_OF_REQUEST_LINE = /[^\s:] HTTP\/1\.[01]\r?\n/g;
const LONGEST_MATCH = "x HTTP/1.1\r\n".length;

/** Returns a function that takes the chunks of a stream in turn, and gives how many request lines end in each. */
export function requestLineCounter(): (chunk: Buffer) => number {
  let kept = "";
  return (chunk) => {
    const text = kept + chunk.toString("latin1");
    const ends = [...text.matchAll(END_OF_REQUEST_LINE)].map((match) => match.index + match[0].length);
    kept = text.slice(Math.max(ends.at(-1) ?? 0, text.length - LONGEST_MATCH));
    return ends.length;
  };
}

export function createGatewayServer({ serve, refuse }: Handlers): Server {
  const noteRequest = new WeakMap<Duplex, () => void>();
  const handle = (request: IncomingMessage, response: ServerResponse): void => {
    noteRequest.get(request.socket)?.();
    if (request.method === "GET" && request.url === "/healthz") sendJson(response, 200, { status: "ok" });
    else serve(request, response).catch(() => response.destroy());
  };
  const server = createServer({ requireHostHeader: false }, handle).on("checkExpectation", handle);
  server.on("clientError", (error: NodeJS.ErrnoException, connection) => {
    if (error.code?.startsWith("HPE_")) {
      noteRequest.get(connection)?.();
      refuse(connection, NOT_HTTP);
    }
    connection.destroy();
  });
  server.on("connection", (connection: Duplex) => {
    const countLines = requestLineCounter();
    let unread = 0;
    let timer: NodeJS.Timeout | undefined;
    const stopTimer = (): void => {
      clearTimeout(timer);
      timer = undefined;
    };
    const report = (): void => {
      stopTimer();
      if (unread > 0) refuse(connection, UNREAD);
      unread = 0;
    };
    noteRequest.set(connection, () => {
      unread = Math.max(0, unread - 1);
      if (unread === 0) stopTimer();
    });
    const count = (chunk: Buffer): void => {
      unread += countLines(chunk);
      // The wait is shorter than the one for late calls, so that the last case hears of it too.
      if (unread > 0) timer ??= setTimeout(report, LINGER_MS * 0.8).unref();
    };
    // Only `on` makes a socket's data pass through listeners, and the count has to come before the parser.
    connection.on("data", () => {}).prependListener("data", count);
    connection.once("close", report);
  });
  return server;
}
