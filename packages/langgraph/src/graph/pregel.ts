// The parts of a compiled graph (LangGraph's `Pregel` class) that the probe relies on.

export interface Snapshot {
  values?: unknown;
  next: string[];
  config: object;
  tasks: { name: string; interrupts?: Interrupt[]; state?: Partial<Snapshot> }[];
}

export interface Interrupt {
  id?: string;
  value?: unknown;
  response_schema?: unknown;
}

export type Branch = { ends?: Record<string, string>; path?: { func?: unknown } };

export interface Pregel {
  lg_is_pregel?: boolean;
  nodes: Record<string, { bound?: { tools?: unknown; func?: unknown }; subgraphs?: Pregel[] }>;
  channels: Record<string, unknown>;
  builder?: {
    channels?: Record<string, unknown>;
    _inputDefinition?: Record<string, unknown>;
    _inputRuntimeDefinition?: unknown;
    _schemaRuntimeDefinition?: unknown;
    _configRuntimeSchema?: unknown;
    edges?: Set<[string, string]>;
    branches?: Record<string, Record<string, Branch>>;
    nodes?: Record<string, { ends?: string[] }>;
  };
  outputChannels?: string | string[];
  interruptBefore?: string | string[];
  interruptAfter?: string | string[];
  config?: object;
  checkpointer?: unknown;
  store?: unknown;
  cache?: unknown;
  getState(config: object, options?: { subgraphs: boolean }): Promise<Snapshot>;
  updateState(config: object, values: unknown, asNode?: string): Promise<unknown>;
}

/** The agent's export. It may wrap its graph, as `createAgent` does, and then the wrapper is what is invoked. */
export interface Runnable {
  invoke(input: unknown, config: object): Promise<unknown>;
}

export interface BuiltGraph {
  runnable: Runnable;
  graph: Pregel;
}

export function pregelIn(value: unknown, depth = 0): Pregel | undefined {
  if (typeof value !== "object" || value === null || depth > 4) return undefined;
  if ((value as Pregel).lg_is_pregel) return value as Pregel;
  return pregelIn(Reflect.get(value, "graph") ?? Reflect.get(value, "bound"), depth + 1);
}

export function isToolNode(graph: Pregel, name: string): boolean {
  return Array.isArray(graph.nodes[name]?.bound?.tools);
}

export function subgraphAt(graph: Pregel, name: string): Pregel | undefined {
  const node = graph.nodes[name];
  return pregelIn(node?.subgraphs?.[0]) ?? pregelIn(node?.bound);
}

export function stateKeysOf({ builder }: Pregel): string[] | undefined {
  return builder?.channels && Object.keys(builder.channels);
}

/** Whether `invoke` returns the whole state, and the graph has no breakpoint at which it could have paused. */
export function returnsWholeState(graph: Pregel): boolean {
  const { outputChannels, interruptBefore, interruptAfter, config = {} } = graph;
  const isPlain = !interruptBefore?.length && !interruptAfter?.length && Object.keys(config).length === 0;
  return (
    isPlain &&
    Array.isArray(outputChannels) &&
    (stateKeysOf(graph)?.every((key) => outputChannels.includes(key)) ?? false)
  );
}
