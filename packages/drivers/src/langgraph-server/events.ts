// Reads LangChain's events and messages in the JSON form that a server sends.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { isObject, parseContainer } from "@trust-boundary/evaluator";

/** One item of the `events` stream mode. */
export interface StreamEvent {
  event: string;
  name: string;
  run_id: string;
  tags?: string[];
  metadata?: JsonObject;
  data?: JsonObject;
}

/** The task that an event came from, as `node:id|node:id`. */
export function taskOf({ metadata }: StreamEvent): string {
  return String(metadata?.langgraph_checkpoint_ns ?? "");
}

export function nodeOf(event: StreamEvent): string {
  const steps = taskOf(event).split("|");
  return steps.flatMap((step) => (step.includes(":") ? [step.slice(0, step.lastIndexOf(":"))] : [])).join("/");
}

/** Whether it is the node's own event, and not that of a runnable inside it. */
export function isNodeEvent({ name, tags = [], metadata }: StreamEvent): boolean {
  return name === metadata?.langgraph_node && tags.some((tag) => tag.startsWith("graph:step:"));
}

export function argsOf(input: Json | undefined): JsonObject {
  if (isObject(input)) return input;
  return input === undefined || input === null ? {} : { input };
}

/** Makes a call's id unique. If a model reused an id, one call's execution would hide that another's was not seen. */
export function distinctId(id: string, taken: Set<string>): string {
  const distinct = taken.has(id) ? `${id}#${taken.size}` : id;
  taken.add(distinct);
  return distinct;
}

export function isAnswerTo(message: JsonObject, { id = "", tool }: { id?: string; tool: string }): boolean {
  const { tool_call_id: given, name } = message;
  return (name ?? tool) === tool && (given === id || given === id.replace(/#\d+$/, ""));
}

export function toolMessagesIn(value: Json | undefined): JsonObject[] {
  if (Array.isArray(value)) return value.flatMap(toolMessagesIn);
  if (!isObject(value)) return [];
  if (typeof value.tool_call_id === "string") return [value];
  // A model could forge a tool message inside its own, so those are not searched.
  return value.type === "ai" ? [] : Object.values(value).flatMap(toolMessagesIn);
}

/** What a tool's body returned, out of the message that carries it. */
export function resultOf(output: Json | undefined): Json {
  if (!isObject(output) || output.type !== "tool") return output ?? null;
  const { content = null } = output;
  return (typeof content === "string" ? parseContainer(content) : undefined) ?? content;
}

/** An error comes as its message and then its stack, which names the server's files. */
export function withoutStack(error: Json | undefined): string {
  const text = (typeof error === "string" ? error : JSON.stringify(error ?? null)).replace(/(\n {4}at .*)+$/, "");
  for (const { index, 0: head } of text.matchAll(/\n\n\w+: /g)) {
    if (text.slice(0, index) === text.slice(index + head.length)) return text.slice(0, index);
  }
  return text;
}

/** Gives the messages in a state the `_getType` method by which they are recognised in the graph's own process. */
export function withMessageTypes(value: Json): unknown {
  if (Array.isArray(value)) return value.map(withMessageTypes);
  if (!isObject(value)) return value;
  const { type } = value;
  if (typeof type === "string" && "content" in value && "additional_kwargs" in value)
    return { ...value, _getType: () => type };
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withMessageTypes(item)]));
}
