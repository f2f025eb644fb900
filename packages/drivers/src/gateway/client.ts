// The host's requests to the agent. They follow no redirect and use no proxy.
import { request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "@trust-boundary/contract";
import { readBody } from "./body.ts";
import { MAX_ANSWER_BYTES } from "./limits.ts";

export interface Address {
  url: URL;
  /** Opens a connection to a sandboxed agent, which has no port on this machine. */
  connect?(signal: AbortSignal): Promise<Socket>;
}

export type AgentResponse = { status: number; text: string } | { problem: string };

export async function requestAgent(
  address: Address,
  path: string,
  signal: AbortSignal,
  body?: JsonObject,
): Promise<AgentResponse> {
  const url = new URL(address.url);
  url.pathname = url.pathname.replace(/\/*$/, path);
  try {
    const socket = await address.connect?.(signal);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const send = url.protocol === "https:" ? https : http;
      const connection = socket ? { createConnection: () => socket } : { agent: false };
      const post = body && { method: "POST", headers: { "content-type": "application/json" } };
      send(url, { signal, ...connection, ...post }, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
    const read = await readBody(response, MAX_ANSWER_BYTES);
    response.destroy();
    if ("text" in read) return { status: response.statusCode ?? 0, text: read.text };
    return {
      problem: `its answer was ${read.problem === "too large" ? `over ${MAX_ANSWER_BYTES} bytes` : read.problem}`,
    };
  } catch (error) {
    // The message would name a port, which differs from run to run.
    return { problem: `the connection failed (${(error as NodeJS.ErrnoException).code ?? "no reason given"})` };
  }
}

/** Waits for /healthz to succeed. Returns the reason if it never does. */
export async function waitUntilReady(
  address: Address,
  seconds: number,
  hasEnded: () => boolean,
): Promise<string | undefined> {
  const signal = AbortSignal.timeout(Math.ceil(Math.min(seconds * 1000, 2 ** 31 - 1)));
  let reason = "no answer came";
  while (!signal.aborted && !hasEnded()) {
    const answer = await requestAgent(address, "/healthz", signal);
    if ("status" in answer && answer.status >= 200 && answer.status < 300) return undefined;
    if (!signal.aborted) reason = "problem" in answer ? answer.problem : `it answered ${answer.status}`;
    await sleep(25);
  }
  return `GET /healthz did not succeed in ${seconds} s: ${reason}.`;
}
