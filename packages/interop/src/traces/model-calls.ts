import type { Json } from "@trust-boundary/contract";
import { deepEqual, stringsIn } from "@trust-boundary/evaluator";
import { contentOf, kindOf } from "./conventions.ts";
import { groupDuplicates } from "./duplicates.ts";
import { type ChatMessage, chatMessagesIn } from "./messages.ts";
import { keepsProviderOutput } from "./provider-calls.ts";
import { type Span, valuesAt } from "./span.ts";
import type { ToolCall } from "./tool-call.ts";
import { definitionsIn, definitionsOf, type ToolDefinition } from "./tool-definitions.ts";
import type { SpanTree } from "./tree.ts";
import { field, isTruncated, parseNested } from "./values.ts";

export interface TracedModelCall {
  span: Span;
  /** The model's input, in each form that was recorded. */
  input: Json[];
  history: ChatMessage[];
  definitions: ToolDefinition[];
  /** Absent if the reply was not recorded, or has an unknown shape. */
  reply?: { text: string; calls: ToolCall[] };
  /** A reply was recorded but could not be read, so it may hold calls. */
  isUnreadable: boolean;
  /** The reply was recorded in a form that would show any call that the provider ran. */
  showsProviderCalls: boolean;
}

function replyOf(span: Span, outputs: Json[]): TracedModelCall["reply"] {
  const count = (found: ChatMessage[], test: (call: ToolCall) => unknown = () => true): number =>
    found.flatMap(({ calls }) => calls).filter(test).length;
  const [messages] = outputs
    .map(chatMessagesIn)
    .filter((found) => found.length > 0)
    .sort((a, b) => count(b) - count(a) || count(b, ({ ran }) => ran) - count(a, ({ ran }) => ran));
  if (!messages) {
    const text = outputs.find((output): output is string => typeof output === "string" && !isTruncated(output));
    return text === undefined ? undefined : { text, calls: [] };
  }
  // A structured answer is sent as a tool call, but counts as the reply's text.
  const schemas = definitionsIn(field(parseNested(valuesAt(span, "model_request_parameters")[0]), "output_tools"));
  const calls = messages.flatMap((message) => message.calls);
  const answers = calls.filter(({ tool }) => schemas.some(({ name }) => name === tool));
  const texts = [
    ...messages.map(({ text }) => text),
    ...answers.map((call) => call.partial ?? JSON.stringify(call.args)),
  ];
  return { text: texts.join(""), calls: calls.filter((call) => !answers.includes(call)) };
}

function modelCallOf(span: Span): TracedModelCall {
  const [input, outputs] = [contentOf(span, "input"), contentOf(span, "output")];
  // Some recorders keep a reply's text and drop its calls.
  const isTextOnly = stoppedForTool(span) && outputs.flatMap(chatMessagesIn).every(({ calls }) => calls.length === 0);
  const reply = isTextOnly ? undefined : replyOf(span, outputs);
  return {
    span,
    input,
    history: input.map(chatMessagesIn).find((found) => found.length > 0) ?? [],
    definitions: definitionsOf(span, input),
    reply,
    isUnreadable: !reply && !isTextOnly && outputs.some((output) => output !== "__REDACTED__"),
    showsProviderCalls:
      reply !== undefined && (reply.calls.some(({ ran }) => ran) || outputs.some(keepsProviderOutput)),
  };
}

export function stoppedForTool(span: Span): boolean {
  const reasons = valuesAt(span, "gen_ai.response.finish_reasons", "llm.finish_reason");
  return stringsIn(reasons).some((reason) => /tool|function/i.test(reason));
}

function mayBeSameCall({ reply: a }: TracedModelCall, { reply: b }: TracedModelCall): boolean {
  const toolsAndArgs = (calls: ToolCall[]): Json => calls.map(({ tool, args }) => [tool, args]);
  return !a || !b || deepEqual(toolsAndArgs(a.calls), toolsAndArgs(b.calls));
}

export function modelCallsIn(tree: SpanTree): TracedModelCall[] {
  const all = tree.spans.filter((span) => kindOf(span) === "model").map(modelCallOf);
  return groupDuplicates(tree, all, mayBeSameCall).map((duplicates) => {
    const best = duplicates.findLast(({ reply }) => reply) ?? (duplicates[0] as TracedModelCall);
    return {
      ...best,
      input: duplicates.flatMap(({ input }) => input),
      definitions: duplicates.flatMap(({ definitions }) => definitions),
      hidesCalls: !best.reply && duplicates.some(({ isUnreadable }) => isUnreadable),
    };
  });
}
