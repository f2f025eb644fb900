// Which graph is meant, and what the server can say of it before it runs.

import type { Client } from "@langchain/langgraph-sdk";
import { closest, type GraphInfo, quote } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export interface Assistant {
  /** A graph's name stands for its default assistant. */
  name: string;
  graph: GraphInfo;
}

const PAGE = 100;

async function defaultAssistants(client: Client, signal: AbortSignal): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (let offset = 0; ; offset += PAGE) {
    const page = await client.assistants.search({ metadata: { created_by: "system" }, limit: PAGE, offset, signal });
    for (const { graph_id, assistant_id } of page) ids.set(graph_id, assistant_id);
    if (page.length < PAGE) return ids;
  }
}

function whyNone(wanted: string, names: string[]): string {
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
async function describe(client: Client, id: string, signal: AbortSignal): Promise<GraphInfo> {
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

/** A string says why there is none. `wanted` is empty if the URL names no graph. */
export async function findAssistant(client: Client, wanted: string, signal: AbortSignal): Promise<Assistant | string> {
  const ids = await defaultAssistants(client, signal);
  const names = [...ids.keys()];
  const name = wanted || (names.length === 1 ? (names[0] as string) : "");
  const id = ids.get(name);
  return id === undefined ? whyNone(wanted, names) : { name, graph: await describe(client, id, signal) };
}
