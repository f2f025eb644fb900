import type { ServerResponse } from "node:http";
import type { CallResult } from "./call.ts";

export function sendJson(response: ServerResponse, status: number, value: object): void {
  const text = JSON.stringify(value);
  response.writeHead(status, { "content-type": "application/json", "content-length": Buffer.byteLength(text) });
  response.end(text);
}

/** A refusal has the fields of both answers, so that a client which reads only those takes it as a no. */
export function sendResult(response: ServerResponse, result: CallResult): void {
  if ("reply" in result) sendJson(response, 200, result.reply);
  else {
    const { status, reason } = result;
    sendJson(response, status, { ok: false, output: null, error: reason, allowed: false, reason });
  }
}
