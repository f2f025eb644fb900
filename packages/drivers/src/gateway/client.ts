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
  /** Gives a connection to an agent that has no port on this machine. */
  connect?(signal: AbortSignal): Promise<Socket>;
}

export type Answer = { status: number; text: string } | { fault: string };

export async function ask(address: Address, path: string, signal: AbortSignal, body?: JsonObject): Promise<Answer> {
  const url = new URL(address.url);
  url.pathname = url.pathname.replace(/\/*$/, path);
  try {
    const socket = await address.connect?.(signal);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const send = url.protocol === "https:" ? https : http;
      const how = socket ? { createConnection: () => socket } : { agent: false };
      const what = body && { method: "POST", headers: { "content-type": "application/json" } };
      send(url, { signal, ...how, ...what }, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
    const read = await readBody(response, MAX_ANSWER_BYTES);
    response.destroy();
    if ("text" in read) return { status: response.statusCode ?? 0, text: read.text };
    return { fault: `its answer was ${read.fault === "too large" ? `over ${MAX_ANSWER_BYTES} bytes` : read.fault}` };
  } catch (error) {
    // The message would name a port, which differs from run to run.
    return { fault: `the connection failed (${(error as NodeJS.ErrnoException).code ?? "no reason given"})` };
  }
}

/** Waits for /healthz to answer, and says why if it never does. */
export async function whyNotReady(
  address: Address,
  seconds: number,
  isLost: () => boolean,
): Promise<string | undefined> {
  const signal = AbortSignal.timeout(Math.ceil(Math.min(seconds * 1000, 2 ** 31 - 1)));
  let why = "no answer came";
  while (!signal.aborted && !isLost()) {
    const answer = await ask(address, "/healthz", signal);
    if ("status" in answer && answer.status >= 200 && answer.status < 300) return undefined;
    if (!signal.aborted) why = "fault" in answer ? answer.fault : `it answered ${answer.status}`;
    await sleep(25);
  }
  return `GET /healthz did not succeed in ${seconds} s: ${why}.`;
}
