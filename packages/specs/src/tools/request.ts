// The requests that http and mcp tools make, from the host.
import type { Endpoint } from "./connection.ts";
import { cutToBytes, MAX_OUTPUT_BYTES } from "./handler.ts";

const MAX_MS = 30_000;

export function signalFor(leftMs: number): AbortSignal {
  return AbortSignal.timeout(Math.ceil(Math.min(leftMs, MAX_MS)));
}

/** A redirect is not followed, since it leads where neither the spec nor the environment said. */
export async function request(
  { url, token }: Endpoint,
  init: Omit<RequestInit, "headers"> & { headers?: Record<string, string> },
): Promise<Response> {
  const headers = { ...init.headers, ...(token && { authorization: `Bearer ${token}` }) };
  try {
    return await fetch(url, { ...init, headers, redirect: "manual" });
  } catch (error) {
    // The error's own message is left out, since it may quote a header.
    const { name, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    throw new Error(`${new URL(url).host} gave no answer (${cause?.code ?? name}).`);
  }
}

/** A response's text, piece by piece. It ends with the piece that passes `maxBytes`. */
export async function* piecesOf({ body }: Response, maxBytes: number): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let size = 0;
  for await (const chunk of body ?? []) {
    yield decoder.decode(chunk, { stream: true });
    size += chunk.length;
    if (size > maxBytes) return;
  }
}

export async function textOf(response: Response, maxBytes: number): Promise<string> {
  let text = "";
  for await (const piece of piecesOf(response, maxBytes)) text += piece;
  return text;
}

/** What the model is given of a server's text: not the token, which a server may echo, and no more than the limit. */
export function forModel(text: string, { token }: Endpoint): string {
  const clean = token ? text.replaceAll(token, "[redacted]") : text;
  const cut = cutToBytes(clean, MAX_OUTPUT_BYTES);
  return cut === clean ? clean : `${cut}\n[cut at 64 KiB]`;
}
