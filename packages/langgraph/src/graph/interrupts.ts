// Asks the host's reviewer about a paused graph, and turns the reply into the graph's next input.
import type { InterruptReply, Json } from "@trust-boundary/contract";
import { isObject, own } from "@trust-boundary/evaluator";
import { classIn } from "../core/copies.ts";
import { toJson } from "../core/to-json.ts";
import { askHost } from "../process/channel.ts";
import { keepEdit } from "../tools/edits.ts";
import type { LoadedAgent } from "./load.ts";
import { type Interrupt, isToolNode, type Pregel, type Snapshot, subgraphAt } from "./pregel.ts";

export type Resumption = { input: unknown } | "stop";

/** A breakpoint inside a subgraph shows in its parent only as the node that holds it. */
function innermost(graph: Pregel, snapshot: Snapshot): { graph: Pregel; snapshot: Snapshot } {
  for (const { name, state } of snapshot.tasks) {
    const inner = subgraphAt(graph, name);
    if (inner && state?.next?.length) return innermost(inner, state as Snapshot);
  }
  return { graph, snapshot };
}

async function reviewBreakpoint(agent: LoadedAgent, root: Pregel, config: object): Promise<Resumption> {
  const { graph, snapshot } = innermost(root, await root.getState(config, { subgraphs: true }));
  const next = [...new Set(snapshot.next)];
  const [node] = next;
  const skippable = next.length === 1 && node !== undefined && isToolNode(graph, node) && "messages" in graph.channels;
  const reply = await askHost("interrupt", { values: [], next, skippable });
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

/** Agents read the reply to a single `HumanInterrupt` as an object or as a list of one, so it has to work as both. */
function asIterable(value: Json): Json {
  if (!isObject(value) || value.length !== 1 || value[0] === undefined) return value;
  return Object.defineProperty(value, Symbol.iterator, { value: Array.prototype.values });
}

async function updateState(root: Pregel, config: object, values: Json): Promise<Resumption> {
  const { snapshot } = innermost(root, await root.getState(config, { subgraphs: true }));
  const { configurable } = snapshot.config as { configurable?: object };
  // The update runs the last node's branches again, and they may read the run's context.
  const given = (config as { configurable?: object }).configurable;
  await root.updateState({ ...config, configurable: { ...given, ...configurable } }, values);
  return { input: null };
}

function askReviewer(interrupts: Interrupt[], next: string[]): Promise<InterruptReply> {
  return askHost("interrupt", {
    values: interrupts.map(({ value }) => toJson(value)),
    schemas: interrupts.map(({ response_schema }) => toJson(response_schema)),
    next,
    skippable: false,
  });
}

async function reviewInterrupts(
  agent: LoadedAgent,
  graph: Pregel,
  config: object,
  interrupts: Interrupt[],
  next: string[],
): Promise<Resumption> {
  // Interrupts without ids can be resumed only one at a time.
  const byId = interrupts.every(({ id }) => id !== undefined);
  const pending = byId ? [...new Map(interrupts.map((one) => [one.id, one])).values()] : interrupts.slice(0, 1);
  const reply = await askReviewer(pending, next);
  if (reply.action === "update") return updateState(graph, config, reply.values);
  if (reply.action !== "resume") return "stop";
  for (const [index, interrupt] of pending.entries()) {
    const isValid = await keepEdit(own(toJson(interrupt.value), "tool_call_id"), reply.values[index]);
    if (isValid) continue;
    // Per-call middleware throws on such an edit and keeps waiting, so the person would answer again.
    const again = await askReviewer([interrupt], next);
    if (again.action !== "resume") return "stop";
    reply.values[index] = again.values[0] ?? null;
  }
  const values = reply.values.map(asIterable);
  const resume = byId ? Object.fromEntries(pending.map(({ id }, index) => [id, values[index]])) : values[0];
  return { input: new (classIn({ exports: agent.langgraph }, "Command"))({ resume }) };
}

/** Returns undefined if the graph is not paused. */
export function reviewPause(
  agent: LoadedAgent,
  graph: Pregel,
  config: object,
  output: unknown,
  snapshot: Snapshot,
): Promise<Resumption> | undefined {
  // The snapshot can still list an interrupt that has been answered, so the output comes first where it has them.
  const reported = (output as { __interrupt__?: Interrupt[] } | undefined)?.__interrupt__;
  const interrupts = reported ?? snapshot.tasks.flatMap((task) => task.interrupts ?? []);
  if (interrupts.length > 0) return reviewInterrupts(agent, graph, config, interrupts, snapshot.next);
  return snapshot.next.length > 0 ? reviewBreakpoint(agent, graph, config) : undefined;
}
