// Finds the named graph on a server, and reads what the server can say about it.
import type { Client } from "@langchain/langgraph-sdk";
import { closest, type GraphInfo, quote } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export interface Assistant {
  /** A graph's name stands for its default assistant. */
  name: string;
  graph: GraphInfo;
}

const PAGE_SIZE = 100;

async function fetchDefaultAssistants(client: Client, signal: AbortSignal): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (let offset = 0; ; offset += PAGE_SIZE) {
    const page = await client.assistants.search({
      metadata: { created_by: "system" },
      limit: PAGE_SIZE,
      offset,
      signal,
    });
    for (const { graph_id, assistant_id } of page) ids.set(graph_id, assistant_id);
    if (page.length < PAGE_SIZE) return ids;
  }
}

function notFoundMessage(wanted: string, names: string[]): string {
  const all = `It has: ${names.toSorted().join(", ") || "none"}.`;
  if (wanted === "") return `does not have just one graph. Add #NAME to the URL. ${all}`;
  const guess = closest(wanted, names);
  return `has no graph ${quote(wanted)}. ${guess === undefined ? all : `Did you mean "${guess}"?`}`;
}

function keysOf(schema: unknown): string[] | undefined {
  const keys = isObject(schema) && isObject(schema.properties) ? Object.keys(schema.properties) : [];
  return keys.length > 0 ? keys : undefined;
}

/** A server need not be able to describe a graph that it can run. What it leaves out stays unknown. */
async function fetchGraphInfo(client: Client, id: string, signal: AbortSignal): Promise<GraphInfo> {
  const [schemas, drawn] = await Promise.all([
    client.assistants.getSchemas(id, { signal }).catch(() => undefined),
    client.assistants.getGraph(id, { xray: true, signal }).catch(() => undefined),
  ]);
  const paths = (drawn?.nodes ?? []).map((node) => String(node.id).replaceAll(":", "/"));
  return {
    inputKeys: keysOf(schemas?.input_schema),
    stateKeys: keysOf(schemas?.state_schema),
    nodes: paths.map((path) => ({ path, passive: false, inert: false, next: [] })),
    branches: true,
    keywords: [],
    tools: [],
    versions: {},
  };
}

/** Returns a message if there is no such graph. `wanted` is empty if the URL names no graph. */
export async function findAssistant(client: Client, wanted: string, signal: AbortSignal): Promise<Assistant | string> {
  const ids = await fetchDefaultAssistants(client, signal);
  const names = [...ids.keys()];
  const name = wanted || (names.length === 1 ? (names[0] as string) : "");
  const id = ids.get(name);
  return id === undefined ? notFoundMessage(wanted, names) : { name, graph: await fetchGraphInfo(client, id, signal) };
}
