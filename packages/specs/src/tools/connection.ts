// The `connection` of a tool that really connects. A spec gives an address, or else a path under an address that the
// environment gives. A token goes only to the second kind, so a repository cannot choose where a token is sent.
import { type Issue, inputError, type JsonObject, quote, suggest, type ToolSpec } from "@trust-boundary/contract";
import { addressIn, profileVariable } from "../core/credentials.ts";

export interface Endpoint {
  /** An http tool's may hold `{argument}` slots. */
  url: string;
  token?: string;
}

interface ToolFacts {
  type: "http" | "mcp";
  /** The arguments that every call has. */
  required: unknown[];
  hasProfile: boolean;
}

export const SLOT = /\{([^{}]*)\}/g;
const KEYS = { http: ["url", "method"], mcp: ["url", "tool"] };
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

function urlFault(url: string, { type, required, hasProfile }: ToolFacts): string | undefined {
  const slot = [...url.matchAll(SLOT)].find(([, name]) => type === "mcp" || !required.includes(name));
  if (slot) return `${slot[0]} cannot be filled in. A slot names an argument that an http tool's inputSchema requires.`;
  if (hasProfile) {
    const message = "with a credentialProfile, this is a path such as /orders, and the environment gives the address.";
    return url.startsWith("/") ? undefined : message;
  }
  if (!URL.canParse(url)) return `${quote(url)} is not an address. Write it like https://api.example.com/orders.`;
  const { protocol, hostname, username, password } = new URL(url);
  if (username || password) return "must not hold a password. Use a credentialProfile.";
  if (/[{}]/.test(hostname)) return "must not have a slot in its host, or the model would choose where to connect.";
  if (protocol === "https:" || (protocol === "http:" && LOOPBACK.test(hostname))) return undefined;
  return "must be https, or http on this machine. For any other, use a credentialProfile.";
}

export function connectionIssues(connection: JsonObject, facts: ToolFacts): Issue[] {
  const known = KEYS[facts.type];
  const faultOf = (key: string, value: unknown): string | undefined => {
    if (!known.includes(key)) return `readonly-live cannot honour this key. ${suggest(key, known)}`;
    if (typeof value !== "string" || value === "") return `must be text, not ${quote(value)}.`;
    if (key === "method" && value.toUpperCase() !== "GET") return "readonly-live makes only GET requests. Use mock.";
    return key === "url" ? urlFault(value, facts) : undefined;
  };
  const issues = Object.entries(connection).flatMap(([key, value]) => {
    const message = faultOf(key, value);
    return message === undefined ? [] : [{ path: [key], message }];
  });
  return connection.url === undefined ? [...issues, { path: [], message: '"url" is missing. Add it.' }] : issues;
}

export function endpointOf({ metadata, spec }: ToolSpec, env: NodeJS.ProcessEnv): Endpoint {
  const { credentialProfile: profile, connection } = spec;
  const url = String(connection?.url);
  if (profile === undefined) return { url };
  const variable = profileVariable(profile, "BASE_URL");
  const base = addressIn(variable, env);
  if (base === undefined) throw inputError(variable, `is not set. Set it to the address that ${metadata.id} calls.`);
  return { url: base.replace(/\/+$/, "") + url, token: env[profileVariable(profile, "TOKEN")]?.trim() || undefined };
}
