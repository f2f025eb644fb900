// A loopback server that stands for Langfuse or an OTLP collector, in the shapes of Langfuse's own API types.
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { CreateScoreRequest, CreateScoreResponse, OtelSpan, OtelTraceRequest } from "@langfuse/core";
import { onTestFinished } from "vitest";

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  time: number;
  isScore: boolean;
}

export type Answer = { status: number; headers?: Record<string, string>; body?: unknown } | "hang" | "drop";

export interface Collector {
  url: string;
  requests: Received[];
  /** What came in the requests that `answer` let through. */
  spans: OtelSpan[];
  scores: CreateScoreRequest[];
  close(): void;
}

/** `answer` may take the place of the usual success. The server lasts until the test ends. */
export async function collector(
  answer: (request: Received) => Answer | undefined = () => undefined,
): Promise<Collector> {
  const kept: Pick<Collector, "requests" | "spans" | "scores"> = { requests: [], spans: [], scores: [] };
  const accept = ({ body, isScore }: Received): Answer => {
    if (isScore) {
      const sent: CreateScoreRequest | CreateScoreRequest[] = JSON.parse(body.toString());
      kept.scores.push(...[sent].flat());
      if (Array.isArray(sent)) return { status: 202, body: { message: "Accepted" } };
      return { status: 200, body: { id: sent.id ?? "made-up" } satisfies CreateScoreResponse };
    }
    const { resourceSpans }: OtelTraceRequest = JSON.parse(body.toString());
    kept.spans.push(...resourceSpans.flatMap(({ scopeSpans = [] }) => scopeSpans.flatMap(({ spans = [] }) => spans)));
    return { status: 200, body: { partialSuccess: {} } };
  };
  const server = createServer(async (request, response) => {
    const { url: path = "", headers } = request;
    const isScore = path === "/api/public/scores";
    const received = { path, headers, body: await buffer(request), time: Date.now(), isScore };
    kept.requests.push(received);
    const given = answer(received) ?? accept(received);
    if (given === "drop") request.socket.destroy();
    if (typeof given === "string") return;
    const { status, body = {} } = given;
    response.writeHead(status, { "content-type": "application/json", ...given.headers });
    response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = (): void => void server.close().closeAllConnections();
  onTestFinished(close);
  return { ...kept, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

export function attributesOf({ attributes = [] }: Pick<OtelSpan, "attributes">): Record<string, unknown> {
  return Object.fromEntries(attributes.map(({ key, value = {} }) => [key, Object.values(value)[0]]));
}
