import type { Readable } from "node:stream";
import type { JsonObject } from "@trust-boundary/contract";
import { isObject, isTooDeep, parseContainer } from "@trust-boundary/evaluator";
import { MAX_DEPTH } from "./limits.ts";

export type Body = { text: string } | { problem: "too large" | "cut short" };

/** Past the limit, this reads on and discards the data, so that a sender that is still writing can get a response. */
export function readBody(stream: Readable, limit: number): Promise<Body> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) chunks.push(chunk);
      else resolve({ problem: "too large" });
    });
    stream.on("end", () => resolve({ text: Buffer.concat(chunks).toString("utf8") }));
    for (const ending of ["error", "close"]) stream.on(ending, () => resolve({ problem: "cut short" }));
  });
}

export const EXPECTED_BODY = `a JSON object, at most ${MAX_DEPTH} levels deep`;

export function parseObject(text: string): JsonObject | undefined {
  const value = parseContainer(text);
  return isObject(value) && !isTooDeep(value, MAX_DEPTH) ? value : undefined;
}
