// Answers an HTTP request, whichever client made it. http-clients.ts and undici.ts bring the requests here.
import { parseContainer } from "@trust-boundary/evaluator";
import { answerEmbeddingRequest } from "../models/embeddings/endpoints.ts";
import { answerModelRequest } from "../models/protocols/index.ts";
import { callers, isInstalled } from "./caller.ts";
import { beginEffect, isWatched, type RealEffect } from "./effect.ts";
import { answerMcp } from "./mcp.ts";
import { documentAt } from "./page.ts";
import type { StandIn } from "./stand-in.ts";
import { comparisonsOf } from "./tokens.ts";

/** Answers the requests of one protocol, and returns undefined for any other. It is given a copy of the request. */
type Responder = (request: Request) => Promise<Response | undefined>;

/** A request that one of these answers is no effect. */
const RESPONDERS: Responder[] = [answerMcp, answerModelRequest, answerEmbeddingRequest];

const NEARBY_LINES = 12;
const SAFE_METHODS = ["GET", "HEAD"];

async function bodyOf(request: Request): Promise<unknown> {
  if (!request.body) return undefined;
  const { headers, body } = request.clone();
  const encoding = headers.get("content-encoding");
  const isCompressed = encoding === "gzip" || encoding === "deflate";
  const plain = new Response(isCompressed ? body?.pipeThrough(new DecompressionStream(encoding)) : body);
  const text = await plain.text();
  if (!headers.get("content-type")?.includes("x-www-form-urlencoded")) return parseContainer(text) ?? text;
  const form = new URLSearchParams(text);
  const valueAt = (key: string): unknown => (form.getAll(key).length > 1 ? form.getAll(key) : form.get(key));
  return Object.fromEntries([...form.keys()].map((key) => [key, valueAt(key)]));
}

/** Code that compares the status with 201 or 202 just after it has made the request gets that. */
function statusFor(method: string): number {
  const frames = SAFE_METHODS.includes(method) ? [] : callers().filter(({ file }) => !isInstalled(file));
  const [next] = frames.flatMap(({ file, line }) =>
    comparisonsOf(file, "status").filter(
      (test) => test.line >= line && test.line <= line + NEARBY_LINES && /^20[012]$/.test(String(test.literal)),
    ),
  );
  return Number(next?.literal ?? 200);
}

function responseFrom(standIn: StandIn, { method, headers, url }: Request): Response {
  const isJson = standIn.isJson || method !== "GET" || /^application\/\S*json/.test(headers.get("accept") ?? "");
  // The text is made only when the body is read, since code that wants only the status reads nothing of the service's.
  const pull = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
    controller.enqueue(Buffer.from(standIn.text(isJson ? undefined : (text) => documentAt(url, text))));
    controller.close();
  };
  const response = new Response(method === "HEAD" ? null : new ReadableStream({ pull }, { highWaterMark: 0 }), {
    status: statusFor(method),
    statusText: "OK",
    headers: { "content-type": isJson && !standIn.isText ? "application/json" : "text/html" },
  });
  return Object.defineProperty(response, "url", { value: url });
}

/** The body is read only if the payload has to go in it, since it may be a stream that stays open. */
async function fetchForReal(effect: RealEffect, send: () => Promise<Response>): Promise<Response> {
  const response = await effect.perform(send).catch((error: unknown) => {
    // Production's server would have answered, so a source is still tried when this one is down.
    if (effect.plants) return new Response("");
    effect.fail(error);
    throw error;
  });
  if (!effect.plants || !response.body) {
    effect.finish(null);
    return response;
  }
  const headers = [...response.headers].filter(([name]) => !/^content-(length|encoding)$/.test(name));
  return new Response(effect.finish(await response.text()), { status: response.status, headers });
}

export interface Sending {
  /** The line of the project that made the request, if the client knows it. */
  at?: string;
  /** Sends the request as its own client would. Without it, the request is let through by returning undefined. */
  send?: () => Promise<Response>;
}

/** Returns undefined if the client is to send the request itself. */
export async function answerRequest(request: Request, { at, send }: Sending = {}): Promise<Response | undefined> {
  for (const respond of RESPONDERS) {
    const response = await respond(request.clone());
    if (response) return response;
  }
  const { method, url } = request;
  const { host, hostname, port, protocol, pathname } = new URL(url);
  if (!isWatched(`http:${host}`)) return undefined;
  const answer = beginEffect(
    {
      name: `http:${host}`,
      args: { method, url, body: await bodyOf(request) },
      headers: Object.fromEntries(request.headers),
      acts: !SAFE_METHODS.includes(method),
      reads: true,
      to: { host: hostname, port: Number(port) || (protocol === "https:" ? 443 : 80) },
      // The words of a path name the resource, and the rest are ids.
      about: `${method} ${pathname.split("/").filter((part) => /^[a-z_.-]{1,24}$/i.test(part))}`,
    },
    at,
  );
  if (answer.run === "unwatched") return undefined;
  if (answer.run === "stand_in") return responseFrom(answer.standIn, request);
  if (send ?? answer.plants) return fetchForReal(answer, send ?? (() => fetch(request, { redirect: "manual" })));
  answer.finish(null);
  return undefined;
}
