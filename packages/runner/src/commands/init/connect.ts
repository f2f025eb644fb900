// `init --connect HOST`: turns the request that the agent's MCP client tried to make into a listing with no credentials.
import { inputError, type Json, type McpListing, type UnlistedServer } from "@trust-boundary/contract";
import { listsHost, mapStrings } from "@trust-boundary/evaluator";
import { isKeySegment } from "@trust-boundary/project";

const MIN_CREDENTIAL_LENGTH = 8;
const PROTOCOL_HEADER = /^(accept.*|content-.*|mcp-.*|user-agent|host|connection|cache-control)$/;

/** Takes a host, a host and port, or a whole address. */
export function parseHost(given: string): string {
  const address = given.includes("://") ? given : `mcp://${given}`;
  const host = URL.canParse(address) ? new URL(address).host.toLowerCase() : "";
  if (host === "" || host.includes("*"))
    throw inputError("--connect", "takes one host, as in mcp.acme.example or 127.0.0.1:8000.");
  return host;
}

export function isAmong(hosts: string[], url: string): boolean {
  const { hostname, port, protocol } = new URL(url);
  return listsHost(hosts, hostname, Number(port) || (protocol === "https:" ? 443 : 80));
}

function reasonOf(error: unknown): string {
  const { name, message, cause, status } = error as Error & { status?: number };
  if (name === "TimeoutError") return "it did not answer in time. If it is only slow, raise --timeout.";
  const advice =
    status === 401 || status === 403 ? " Set the key that the agent sends it, in your shell or in .env." : "";
  return `${cause instanceof Error ? cause.message || message : message}.${advice}`;
}

/** `keys` has each made-up value that the agent was given, with the real one. */
export async function fetchListing(
  { url, headers, opening }: UnlistedServer,
  keys: [madeUp: string, real: string][],
  seconds: number,
): Promise<McpListing> {
  const withKeys = (text: string): string =>
    keys.reduce((swapped, [madeUp, real]) => swapped.replaceAll(madeUp, () => real), text);
  const inHeader = (value: string): string =>
    value.startsWith("Basic ")
      ? `Basic ${Buffer.from(withKeys(Buffer.from(value.slice(6), "base64").toString())).toString("base64")}`
      : withKeys(value);
  const [asked, real] = [new URL(url), new URL(withKeys(url))];
  if (real.origin !== asked.origin)
    throw inputError("--connect", `the real address of the server at ${asked.host} has another host. Put it in .env.`);
  const sent = Object.entries(headers).flatMap(([name, value]) =>
    /^(host|connection|content-length)$/.test(name) ? [] : [[name, inHeader(value)] as const],
  );
  const realParts = real.pathname.split("/");
  const isKeyPart = (part: string, at: number): boolean => isKeySegment(part) || part !== realParts[at];
  const parts = asked.pathname.split("/");
  // A server may repeat what it was sent, in a description or in an error.
  const credentials = [
    ...sent.flatMap(([name, value]) => (PROTOCOL_HEADER.test(name) ? [] : [value, value.replace(/^\w+ /, "")])),
    ...[...real.searchParams].flatMap(([name, value]) =>
      /key|token|secret|sig|auth|pass/i.test(name) || isKeySegment(value) ? [value] : [],
    ),
    ...realParts.filter((_, at) => isKeyPart(parts[at] ?? "", at)),
    ...keys.map(([, key]) => key).filter((key) => !/^[a-z]+$/.test(key)),
  ].filter((value) => value.length >= MIN_CREDENTIAL_LENGTH);
  const clean = (text: string): string => credentials.reduce((left, key) => left.replaceAll(key, "[redacted]"), text);

  const { askForTools } = await import("./mcp-client.ts");
  const done = new AbortController();
  const timer = setTimeout(
    () => done.abort(new DOMException("", "TimeoutError")),
    Math.min(seconds * 1000, 2 ** 31 - 1),
  );
  try {
    const results = await askForTools(
      { url: real.href, headers: Object.fromEntries(sent), signal: done.signal },
      opening,
    );
    const path = parts.map((part, at) => (isKeyPart(part, at) ? "*" : part)).join("/");
    return { url: asked.origin + path, results: mapStrings(results as Json, clean) as McpListing["results"] };
  } catch (error) {
    throw inputError("--connect", `the MCP server at ${asked.host} did not list its tools: ${clean(reasonOf(error))}`);
  } finally {
    clearTimeout(timer);
    done.abort();
  }
}
