import type { IncomingMessage } from "node:http";
import { HTTPException } from "hono/http-exception";

const MAX_BYTES = 64 * 1024;

export function badRequest(message: string): HTTPException {
  return new HTTPException(400, { message });
}

/** It counts what arrives, since a chunked request declares no length. What is over the limit is read and dropped. */
function readBytes(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BYTES) chunks.push(chunk);
      else reject(badRequest("The body is larger than 64 KiB."));
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", reject);
  });
}

export async function readJson(request: IncomingMessage): Promise<unknown> {
  const bytes = await readBytes(request);
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    throw badRequest("The body is not JSON.");
  }
}

/** Reads a JSON object that has no keys but these. The task checks the values. */
export async function readBody<Body>(request: IncomingMessage, keys: (keyof Body & string)[]): Promise<Body> {
  const body = await readJson(request);
  if (typeof body !== "object" || body === null || Array.isArray(body))
    throw badRequest("The body must be a JSON object.");
  if (!Object.keys(body).every((key) => keys.some((known) => known === key)))
    throw badRequest(`The body may have only ${keys.join(", ")}.`);
  return body as Body;
}
