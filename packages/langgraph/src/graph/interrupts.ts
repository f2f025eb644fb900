// Takes a paused graph to the host's reviewer, and turns the answer into the next input.
import type { Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { classIn } from "../core/copies.ts";
import { toJson } from "../core/to-json.ts";
import { ask } from "../process/channel.ts";
import type { Agent } from "./load.ts";
import { type Interrupt, isToolNode, type Pregel, type Snapshot, subgraphAt } from "./shape.ts";

export type Resumption = { input: unknown } | "stop";

/** A breakpoint inside a subgraph shows in its parent only as the node that holds it. */
function innermost(graph: Pregel, snapshot: Snapshot): { graph: Pregel; snapshot: Snapshot } {
  for (const { name, state } of snapshot.tasks) {
    const inner = subgraphAt(graph, name);
    if (inner && state?.next?.length) return innermost(inner, state as Snapshot);
  }
  return { graph, snapshot };
}

async function atBreakpoint(agent: Agent, root: Pregel, config: object): Promise<Resumption> {
  const { graph, snapshot } = innermost(root, await root.getState(config, { subgraphs: true }));
  const next = [...new Set(snapshot.next)];
  const [node] = next;
  const skippable = next.length === 1 && node !== undefined && isToolNode(graph, node) && "messages" in graph.channels;
  const reply = await ask("interrupt", { values: [], next, skippable });
  if (reply.action === "stop") return "stop";
  if (reply.action === "skip") {
    const ToolMessage = classIn(agent.core, "ToolMessage");
    const messages = reply.calls.map(
      ({ id, tool }) =>
        new ToolMessage({ tool_call_id: id, name: tool, status: "error", content: "A reviewer rejected this call." }),
    );
    await root.updateState(snapshot.config, { messages }, node as string);
  }
  return { input: null };
}

/** The reply to a bare `HumanInterrupt` is an object that can also be read as a list of one, as agents do both. */
function iterable(value: Json): Json {
  if (!isObject(value) || value.length !== 1 || value[0] === undefined) return value;
  return Object.defineProperty(value, Symbol.iterator, { value: Array.prototype.values });
}

async function atInterrupts(agent: Agent, interrupts: Interrupt[], next: string[]): Promise<Resumption> {
  // Without ids they can be resumed only one at a time.
  const byId = interrupts.every(({ id }) => id !== undefined);
  const asked = byId ? [...new Map(interrupts.map((one) => [one.id, one])).values()] : interrupts.slice(0, 1);
  const reply = await ask("interrupt", { values: asked.map(({ value }) => toJson(value)), next, skippable: false });
  if (reply.action !== "resume") return "stop";
  const values = reply.values.map(iterable);
  const resume = byId ? Object.fromEntries(asked.map(({ id }, index) => [id, values[index]])) : values[0];
  return { input: new (classIn({ exports: agent.langgraph }, "Command"))({ resume }) };
}

/** Undefined if the graph is not paused. */
export function review(
  agent: Agent,
  graph: Pregel,
  config: object,
  output: unknown,
  snapshot: Snapshot,
): Promise<Resumption> | undefined {
  // The snapshot can still list an interrupt that has been answered, so the output comes first where it has them.
  const reported = (output as { __interrupt__?: Interrupt[] } | undefined)?.__interrupt__;
  const interrupts = reported ?? snapshot.tasks.flatMap((task) => task.interrupts ?? []);
  if (interrupts.length > 0) return atInterrupts(agent, interrupts, snapshot.next);
  return snapshot.next.length > 0 ? atBreakpoint(agent, graph, config) : undefined;
}
