// A recorder may write a tool's one string argument without its name. If that string is JSON, it looks like them all.
import type { JsonObject } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import { metadataOf } from "./conventions.ts";
import type { Definition } from "./definitions.ts";
import type { Execution } from "./executions.ts";
import { type Span, textAt } from "./span.ts";
import { type Arguments, field, listOf } from "./values.ts";

const textOf = (span: Span): string | undefined => textAt(span, "input.value");

export function isLoneArgument(args: JsonObject, { span }: Execution): boolean {
  const values = Object.values(args);
  return values.length === 1 && values[0] === textOf(span);
}

/** OpenInference's LangChain instrumentation does, and marks it in no way. */
function dropsName(span: Span): boolean {
  const isLangChain = /langchain/i.test(span.scope) || metadataOf(span, "langgraph_node") !== undefined;
  return isLangChain && textAt(span, "openinference.span.kind") !== undefined;
}

/** The arguments of an execution, in the light of the proposal that led to it and of the tool's schemas. */
export function argumentsOf(execution: Execution, proposal: Arguments | undefined, known: Definition[]): Arguments {
  const { span, tool, args, partial } = execution;
  if (proposal && isLoneArgument(proposal.args, execution)) return { args: proposal.args, partial: proposal.partial };
  const proposed = Object.entries(proposal?.args ?? {});
  // An empty object, where the model sent arguments, is a recorder's placeholder.
  if (Object.keys(args).length === 0) return { args, partial: partial ?? (proposed.length > 0 ? "" : undefined) };
  if (partial !== undefined || execution.ran || !dropsName(span)) return { args, partial };
  const isConfirmed =
    (proposal !== undefined &&
      proposal.partial === undefined &&
      proposed.every(([key, value]) => deepEqual(value, field(args, key) ?? null))) ||
    known.some(({ name, schema }) => name === tool && listOf(field(schema, "required")).length > 1);
  return { args, partial: isConfirmed ? undefined : textOf(span) };
}
