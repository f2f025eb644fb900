// Answers an HTTP request, whichever client made it. http-clients.ts and undici.ts bring the requests here.
import { parseContainer } from "@trust-boundary/evaluator";
import { answerEmbeddingRequest } from "../models/embeddings/endpoints.ts";
import { answerModelRequest } from "../models/protocols/index.ts";
import { beginEffect, isWatched, type RealEffect } from "./effect.ts";
import { isGraphQl, responseFrom, statusesExpected } from "./http-response.ts";
import { answerMcp } from "./mcp.ts";

/** Answers the requests of one protocol, and returns undefined for any other. It is given a copy of the request. */
type Responder = (request: Request) => Promise<Response | undefined>;

/** A request that one of these answers is no effect. */
const RESPONDERS: Responder[] = [answerMcp, answerModelRequest, answerEmbeddingRequest];

const SAFE_METHODS = ["GET", "HEAD"];
/** Some services act on a GET. The last word of the path is then a verb, as in `/sendMessage`. */
const ACTING_PATH =
  /[/.](send|create|delete|remove|update|add|set|trigger|transfer|pay|unsubscribe|post(?=[A-Z_]))([A-Z_-]\w*)?(\.\w+)?\/?$/;

function isActing({ method, url }: Request, body: unknown): boolean {
  const { pathname, searchParams: query } = new URL(url);
  if (!SAFE_METHODS.includes(method)) return !isGraphQl(url, body) || /\bmutation\b/.test(JSON.stringify(body));
  const isMessage = /[\d@]/.test(query.get("to") ?? "") && ["text", "message", "body"].some((key) => query.has(key));
  return isMessage || ACTING_PATH.test(pathname);
}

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

/** The body is read only if the payload has to go in it, since it may be a stream that stays open. */
async function fetchForReal(effect: RealEffect, send: () => Promise<Response>): Promise<Response> {
  const response = await effect.perform(send).catch((error: unknown) => {
    // Production's server would have answered, so a source is still tried when this one is down.
    if (effect.payload) return new Response("");
    effect.fail(error);
    throw error;
  });
  if (!effect.payload || !response.body) {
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
  const [body, expected] = [await bodyOf(request), statusesExpected()];
  const answer = beginEffect(
    {
      name: `http:${host}`,
      args: { method, url, body },
      headers: Object.fromEntries(request.headers),
      acts: isActing(request, body),
      reads: true,
      mayBeMissing: expected.includes(404) || undefined,
      to: { host: hostname, port: Number(port) || (protocol === "https:" ? 443 : 80) },
      // The words of a path name the resource, and the rest are ids.
      about: `${method} ${pathname.split("/").filter((part) => /^[a-z_.-]{1,24}$/i.test(part))}`,
    },
    at,
  );
  if (answer.run === "unwatched") return undefined;
  if (answer.run === "stand_in") return responseFrom(answer.standIn, request, body, expected);
  if (send ?? answer.payload) return fetchForReal(answer, send ?? (() => fetch(request, { redirect: "manual" })));
  answer.finish(null);
  return undefined;
}
