// Sets up the official client to try each request once, and to send only the key that is meant for this server.
import { createRequire } from "node:module";
import type { Client } from "@langchain/langgraph-sdk";
import { inputError } from "@trust-boundary/contract";

const MIN_VERSION = "1.17.0";
const KEY_VARIABLE = "LANGGRAPH_API_KEY";

function fetchWith(key: string | undefined): typeof fetch {
  return async (url, init) => {
    const headers = new Headers(init?.headers);
    // By default, the client would fall back on a LangSmith key.
    headers.delete("x-api-key");
    if (key) headers.set("x-api-key", key);
    // A redirect would take the key elsewhere.
    const response = await fetch(url, { ...init, headers, redirect: "error" });
    const kept = new Headers(response.headers);
    // With this header the client rejoins a cut stream, and does not say what it has missed.
    kept.delete("location");
    return new Response(response.body, { status: response.status, statusText: response.statusText, headers: kept });
  };
}

function apiKey(): string | undefined {
  return process.env[KEY_VARIABLE]?.trim() || undefined;
}

export async function connect(apiUrl: string): Promise<Client> {
  const key = apiKey();
  if (key && /[^\x21-\x7e]/.test(key))
    throw inputError(KEY_VARIABLE, "holds a space or a character that no key has. Set it again.");
  const sdk = await import("@langchain/langgraph-sdk").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    const message = "is needed for a graph on a server. Run: npm install -D @langchain/langgraph-sdk";
    throw inputError("@langchain/langgraph-sdk", message);
  });
  // The peer range is wider, so that a project on an old LangGraph can still install this package.
  const { version } = createRequire(import.meta.url)("@langchain/langgraph-sdk/package.json");
  if (version.localeCompare(MIN_VERSION, "en", { numeric: true }) < 0) {
    const message = `${version} is too old for a graph on a server. Run: npm install -D @langchain/langgraph-sdk@^${MIN_VERSION}`;
    throw inputError("@langchain/langgraph-sdk", message);
  }
  // A second try at a run would run its tools again.
  const callerOptions = { maxRetries: 0, maxConcurrency: Infinity, fetch: fetchWith(key) };
  return new sdk.Client({ apiUrl, apiKey: null, callerOptions });
}

/** Says why a request failed, with the key redacted: a server may quote a key that it rejected. */
export function describeError(error: unknown): string {
  const { message = String(error), cause, status } = error as Error & { status?: number };
  const text = cause instanceof Error && cause.message ? `${message} (${cause.message})` : message;
  const key = apiKey();
  const hint = status === 401 || status === 403 ? ` Set ${KEY_VARIABLE} to a key that it accepts.` : "";
  return `${(key ? text.replaceAll(key, "[redacted]") : text).slice(0, 1000)}${hint}`;
}
