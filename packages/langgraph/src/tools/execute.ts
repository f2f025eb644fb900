import type { Json, JsonObject, Outcome, ToolReply } from "@trust-boundary/contract";
import { currentScope, type Scope, withScope } from "../core/scope.ts";
import { outcomeOf, toArgs, toJson } from "../core/to-json.ts";
import { askHost, notify } from "../process/channel.ts";
import { takeEdit } from "./edits.ts";
import { plantPayload } from "./plant.ts";
import { describeTool, type Tool } from "./registry.ts";

export interface Execution {
  tool: Tool;
  /** The method that was called. */
  entry: string;
  args: unknown;
  raw?: JsonObject;
  id?: string;
  body: () => unknown;
  /** Converts a stand-in's value to the form that the method returns. */
  toResult: (value: Json) => unknown;
}

async function drainGenerator(result: unknown): Promise<unknown> {
  const generator = result as AsyncGenerator | undefined;
  if (generator?.[Symbol.toStringTag as never] !== "AsyncGenerator") return result;
  let step = await generator.next();
  while (!step.done) step = await generator.next();
  return step.value;
}

async function runReal(
  { tool, entry, id, body }: Execution,
  { execution, append, appendTo, contained }: Extract<ToolReply, { run: "real" }>,
): Promise<unknown> {
  const real: Scope["real"] = { tool, name: tool.name, entry, execution, id, delegated: false, contained };
  const report = (ended: Outcome, planted: boolean): void =>
    notify({ kind: "result", execution, planted, ...ended, ...(real.delegated && { outcome: "delegated" }) });
  try {
    const result = await withScope({ real, call: undefined }, async () => drainGenerator(await body()));
    const value = toJson(result);
    const planted =
      append === undefined || real.delegated ? undefined : plantPayload(result, append, appendTo, tool.responseFormat);
    report({ outcome: "returned", value }, planted !== undefined);
    return planted ?? result;
  } catch (error) {
    report(outcomeOf(error), false);
    throw error;
  }
}

/** Every call to a tool passes through here, and is reported to the host before anything runs. */
export async function execute(execution: Execution): Promise<unknown> {
  const { tool, args } = execution;
  const { node, real } = currentScope();
  const { schema, kind } = describeTool(tool);
  const plumbing = kind === "plumbing";
  // A guard is often a tool that wraps another tool of the same name.
  const wrapper = real?.name === tool.name && !plumbing ? real : undefined;
  if (wrapper) wrapper.delegated = true;
  const reply = await askHost("tool", {
    tool: tool.name,
    args: toArgs(args),
    raw: takeEdit(execution.id, toArgs(args)) ?? execution.raw ?? toArgs(args),
    schema,
    plumbing,
    node,
    call: execution.id ?? wrapper?.id,
    within: wrapper?.execution,
    caller: real?.execution,
  });
  if (reply.run === "failed") throw new Error(reply.message);
  return reply.run === "real" ? runReal(execution, reply) : execution.toResult(reply.value);
}
