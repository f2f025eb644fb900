// A recorder may write a tool's only string argument without its name. If that string is JSON or a Python dict, it
// looks like an object of arguments, so it is believed only when the proposal or the tool's schema confirms it.
import type { JsonObject } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import { argumentsTextOf, metadataOf } from "./conventions.ts";
import { LANGSMITH, type Span, textAt } from "./span.ts";
import type { Arguments, Execution } from "./tool-call.ts";
import type { ToolDefinition } from "./tool-definitions.ts";
import { asList, field } from "./values.ts";

export function isLoneArgument(args: JsonObject, { span }: Execution): boolean {
  const values = Object.values(args);
  return values.length === 1 && values[0] === argumentsTextOf(span);
}

/** Whether the span is from OpenInference's LangChain instrumentation, which drops the name without any mark. */
function dropsName(span: Span): boolean {
  const isLangChain = /langchain/i.test(span.scope) || metadataOf(span, "langgraph_node") !== undefined;
  return isLangChain && textAt(span, "openinference.span.kind") !== undefined;
}

/** The arguments of an execution, checked against the proposal that led to it and against the tool's schemas. */
export function argumentsOf(execution: Execution, proposal: Arguments | undefined, known: ToolDefinition[]): Arguments {
  const { span, tool, args, partial } = execution;
  if (proposal && isLoneArgument(proposal.args, execution)) return { args: proposal.args, partial: proposal.partial };
  const proposed = Object.entries(proposal?.args ?? {});
  // An empty object is a recorder's placeholder if the model sent arguments. LangSmith writes one for hidden inputs.
  const mayBeHidden = proposal ? proposed.length > 0 : span.scope === LANGSMITH.scope;
  if (Object.keys(args).length === 0) return { args, partial: partial ?? (mayBeHidden ? "" : undefined) };
  if (partial !== undefined || execution.ran || !dropsName(span)) return { args, partial };
  const isConfirmed =
    (proposal !== undefined &&
      proposal.partial === undefined &&
      proposed.every(([key, value]) => deepEqual(value, field(args, key) ?? null))) ||
    known.some(({ name, schema }) => name === tool && asList(field(schema, "required")).length > 1);
  return { args, partial: isConfirmed ? undefined : argumentsTextOf(span) };
}
