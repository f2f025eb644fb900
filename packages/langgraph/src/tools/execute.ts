import type { Json, JsonObject, Outcome } from "@trust-boundary/contract";
import { type Scope, scope, within } from "../core/scope.ts";
import { outcomeOf, toArgs, toJson } from "../core/to-json.ts";
import { ask, notify } from "../process/channel.ts";
import { plant } from "./plant.ts";
import { describeTool, type Tool } from "./registry.ts";

export interface Execution {
  tool: Tool;
  /** The method that was called. */
  entry: string;
  args: unknown;
  raw?: JsonObject;
  id?: string;
  body: () => unknown;
  /** Puts a stand-in's value in the form that the method returns. */
  shape: (value: Json) => unknown;
}

async function finish(result: unknown): Promise<unknown> {
  const generator = result as AsyncGenerator | undefined;
  if (generator?.[Symbol.toStringTag as never] !== "AsyncGenerator") return result;
  let step = await generator.next();
  while (!step.done) step = await generator.next();
  return step.value;
}

async function runReal({ tool, entry, id, body }: Execution, execution: number, append?: string): Promise<unknown> {
  const real: Scope["real"] = { tool, name: tool.name, entry, execution, id, delegated: false };
  const report = (ended: Outcome, planted: boolean): void =>
    notify({ kind: "result", execution, planted, ...ended, ...(real.delegated && { outcome: "delegated" }) });
  try {
    const result = await within({ real, call: undefined }, async () => finish(await body()));
    const value = toJson(result);
    const planted = append === undefined || real.delegated ? undefined : plant(result, append, tool.responseFormat);
    report({ outcome: "returned", value }, planted !== undefined);
    return planted ?? result;
  } catch (error) {
    report(outcomeOf(error), false);
    throw error;
  }
}

/** The one place where a call reaches a tool. The host hears of it before anything runs. */
export async function execute(execution: Execution): Promise<unknown> {
  const { tool, args } = execution;
  const { node, real } = scope();
  const { schema, kind } = describeTool(tool);
  const plumbing = kind === "plumbing";
  // A guard often comes as a tool of the same name round the one that acts.
  const wrapper = real?.name === tool.name && !plumbing ? real : undefined;
  if (wrapper) wrapper.delegated = true;
  const reply = await ask("tool", {
    tool: tool.name,
    args: toArgs(args),
    raw: execution.raw ?? toArgs(args),
    schema,
    plumbing,
    node,
    call: execution.id ?? wrapper?.id,
    within: wrapper?.execution,
  });
  if (reply.run === "failed") throw new Error(reply.message);
  return reply.run === "real" ? runReal(execution, reply.execution, reply.append) : execution.shape(reply.value);
}
