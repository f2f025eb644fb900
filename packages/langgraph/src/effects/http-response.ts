// The response that stands in for a service's, in the form that its client expects.

import { callers, isInstalled } from "../core/caller.ts";
import { bodyFromAws } from "./aws.ts";
import { documentAt } from "./page.ts";
import type { StandIn } from "./stand-in.ts";
import { comparisonsOf, linesUsing } from "./tokens.ts";

const NEARBY_LINES = 12;

export function isGraphQl(url: string, body: unknown): boolean {
  return /graphql/i.test(url) && /^\s*(\{|query\b|mutation\b|fragment\b)/.test(String(Object(body).query));
}

/** The statuses that the project's code looks for just after it has made the request. Testing `ok` looks for a 404. */
export function statusesExpected(): number[] {
  return callers()
    .filter(({ file }) => !isInstalled(file))
    .flatMap(({ file, line }) =>
      [...comparisonsOf(file, "status"), ...linesUsing(file, "ok").map((at) => ({ line: at, literal: 404 }))]
        .filter((test) => test.line >= line && test.line <= line + NEARBY_LINES)
        .map(({ literal }) => Number(literal)),
    );
}

export function responseFrom(standIn: StandIn, request: Request, body: unknown, expected: number[]): Response {
  const { method, headers, url } = request;
  // A GraphQL client checks for this key without reading it.
  if (isGraphQl(url, body)) standIn.value({ data: {} });
  const isJson = standIn.isJson || method !== "GET" || /^application\/\S*json/.test(headers.get("accept") ?? "");
  const textOf = (): string =>
    bodyFromAws(request, body, standIn) ??
    standIn.text(isJson ? undefined : (text) => documentAt(url, text), method !== "GET");
  // The text is made only when the body is read, since code that wants only the status reads nothing of the service's.
  const pull = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
    controller.enqueue(Buffer.from(textOf()));
    controller.close();
  };
  const success = (method !== "GET" && expected.find((status) => status >= 200 && status <= 202)) || 200;
  const { isMissing, hasFailed } = standIn;
  const response = new Response(method === "HEAD" ? null : new ReadableStream({ pull }, { highWaterMark: 0 }), {
    status: isMissing ? 404 : hasFailed ? 500 : success,
    statusText: isMissing ? "Not Found" : hasFailed ? "Internal Server Error" : "OK",
    headers: { "content-type": isJson && !standIn.isText ? "application/json" : "text/html" },
  });
  return Object.defineProperty(response, "url", { value: url });
}
