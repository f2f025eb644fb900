// The host's requests to the agent, and to the gateway service. They follow no redirect and use no proxy.
import { request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { ErrorEvent, JsonObject } from "@trust-boundary/contract";
import { readBody } from "./body.ts";
import { MAX_ANSWER_BYTES } from "./limits.ts";

export interface Address {
  url: URL;
  /** Opens a connection to a sandboxed agent, which has no port on this machine. */
  connect?(signal: AbortSignal): Promise<Duplex>;
}

export type Response = { status: number; text: string } | { problem: string };

/** What came of /invoke. A `failure` is one whose cause is known, such as the agent's exit. */
export type AgentResponse = Response | { failure: Pick<ErrorEvent, "kind" | "message"> };

interface Request {
  method: string;
  /** It may have a query. */
  path: string;
  text?: string;
  token?: string;
  maxBytes: number;
}

export async function sendRequest(address: Address, request: Request, signal: AbortSignal): Promise<Response> {
  const { method, text, token, maxBytes } = request;
  const { url } = address;
  const path = `${url.pathname.replace(/\/*$/, "")}${request.path}${url.search}`;
  const headers = {
    ...(text !== undefined && { "content-type": "application/json" }),
    ...(token !== undefined && { authorization: `Bearer ${token}` }),
  };
  try {
    const socket = await address.connect?.(signal);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const send = url.protocol === "https:" ? https : http;
      const connection = socket ? { createConnection: () => socket } : { agent: false };
      send(url, { signal, ...connection, method, path, headers }, resolve)
        .on("error", reject)
        // A response that switches protocols closes the request with no error.
        .on("close", () => reject(new Error("closed")))
        .end(text);
    });
    const read = await readBody(response, maxBytes);
    response.destroy();
    if ("text" in read) return { status: response.statusCode ?? 0, text: read.text };
    return { problem: `its answer was ${read.problem === "too large" ? `over ${maxBytes} bytes` : read.problem}` };
  } catch (error) {
    // The message would name a port, which differs from run to run.
    return { problem: `the connection failed (${(error as NodeJS.ErrnoException).code ?? "no reason given"})` };
  }
}

export function requestAgent(
  address: Address,
  path: string,
  signal: AbortSignal,
  body?: JsonObject,
): Promise<Response> {
  const [method, text] = body ? ["POST", JSON.stringify(body)] : ["GET"];
  return sendRequest(address, { method, path, text, maxBytes: MAX_ANSWER_BYTES }, signal);
}

/** Waits for /healthz to succeed. Returns the reason if it never does. */
export async function waitUntilReady(
  address: Address,
  seconds: number,
  hasEnded: () => boolean,
  everyMs = 25,
): Promise<string | undefined> {
  const signal = AbortSignal.timeout(Math.ceil(Math.min(seconds * 1000, 2 ** 31 - 1)));
  let reason = "no answer came";
  while (!signal.aborted && !hasEnded()) {
    const answer = await requestAgent(address, "/healthz", signal);
    if ("status" in answer && answer.status >= 200 && answer.status < 300) return undefined;
    if (!signal.aborted) reason = "problem" in answer ? answer.problem : `it answered ${answer.status}`;
    await sleep(everyMs);
  }
  return `GET /healthz did not succeed in ${seconds} s: ${reason}.`;
}
