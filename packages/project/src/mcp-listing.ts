// The file beside the config that keeps what MCP servers said of their tools.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText, inputError, type Json, type McpListing, replaceFile } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export const MCP_FILE = "trust-boundary.mcp.json";
const FORMAT = "trust-boundary-mcp";
const VERSION = 1;

function isListing(server: Json): boolean {
  if (!isObject(server) || typeof server.url !== "string" || !URL.canParse(server.url)) return false;
  const list = isObject(server.results) ? server.results["tools/list"] : undefined;
  return isObject(list) && Array.isArray(list.tools);
}

export function readMcpListings(root: string): McpListing[] {
  const path = join(root, MCP_FILE);
  if (!existsSync(path)) return [];
  let data: Json = null;
  try {
    data = JSON.parse(decodeText(readFileSync(path), MCP_FILE));
  } catch {
    // The check below reports it.
  }
  const { format, version, servers } = isObject(data) ? data : ({} as Record<string, Json>);
  if (format === FORMAT && typeof version === "number" && version > VERSION)
    throw inputError(MCP_FILE, `has version ${version}, from a later release. Upgrade trust-boundary-eval.`);
  if (format !== FORMAT || !Array.isArray(servers) || !servers.every(isListing))
    throw inputError(
      MCP_FILE,
      "is not a listing of MCP tools. Delete it, and run: npx trust-boundary init --connect HOST",
    );
  return servers as unknown as McpListing[];
}

export function writeMcpListings(root: string, servers: McpListing[]): void {
  const sorted = servers.toSorted((a, b) => (a.url < b.url ? -1 : 1));
  replaceFile(
    join(root, MCP_FILE),
    `${JSON.stringify({ format: FORMAT, version: VERSION, servers: sorted }, null, 2)}\n`,
  );
}
