import type { Json } from "@trust-boundary/contract";
import { deepEqual, stringsIn } from "@trust-boundary/evaluator";
import { contentOf, kindOf } from "./conventions.ts";
import { type Definition, definitionsIn, definitionsOf } from "./definitions.ts";
import { type Message, messagesIn, type ToolCall } from "./messages.ts";
import { keepsProviderOutput } from "./provider-calls.ts";
import { type Span, valuesAt } from "./span.ts";
import type { Tree } from "./tree.ts";
import { twinsOf } from "./twins.ts";
import { field, isCut, opened } from "./values.ts";

export interface ModelCall {
  span: Span;
  /** Its input, in each form that was recorded. */
  input: Json[];
  history: Message[];
  definitions: Definition[];
  /** Absent if it was not recorded, or not in a shape that is known. */
  reply?: { text: string; calls: ToolCall[] };
  /** It has a reply that could not be read. */
  hidesCalls: boolean;
  /** Its reply was recorded in a form that holds the calls that the provider ran. */
  showsProviderCalls: boolean;
}

function replyOf(span: Span, outputs: Json[]): ModelCall["reply"] {
  const count = (found: Message[], test: (call: ToolCall) => unknown = () => true): number =>
    found.flatMap(({ calls }) => calls).filter(test).length;
  const [messages] = outputs
    .map(messagesIn)
    .filter((found) => found.length > 0)
    .sort((a, b) => count(b) - count(a) || count(b, ({ ran }) => ran) - count(a, ({ ran }) => ran));
  if (!messages) {
    const text = outputs.find((output): output is string => typeof output === "string" && !isCut(output));
    return text === undefined ? undefined : { text, calls: [] };
  }
  // A structured answer is sent as a call, and is no action.
  const schemas = definitionsIn(field(opened(valuesAt(span, "model_request_parameters")[0] ?? null), "output_tools"));
  const calls = messages.flatMap((message) => message.calls);
  const answers = calls.filter(({ tool }) => schemas.some(({ name }) => name === tool));
  return {
    text: [
      ...messages.map(({ text }) => text),
      ...answers.map((call) => call.partial ?? JSON.stringify(call.args)),
    ].join(""),
    calls: calls.filter((call) => !answers.includes(call)),
  };
}

function modelCallOf(span: Span): ModelCall {
  const [input, outputs] = [contentOf(span, "input"), contentOf(span, "output")];
  // Some recorders keep a reply's text and drop its calls.
  const isTextOnly = stoppedForTool(span) && outputs.flatMap(messagesIn).every(({ calls }) => calls.length === 0);
  const reply = isTextOnly ? undefined : replyOf(span, outputs);
  return {
    span,
    input,
    history: input.map(messagesIn).find((found) => found.length > 0) ?? [],
    definitions: definitionsOf(span, input),
    reply,
    hidesCalls: !reply && !isTextOnly && outputs.some((output) => output !== "__REDACTED__"),
    showsProviderCalls:
      reply !== undefined && (reply.calls.some(({ ran }) => ran) || outputs.some(keepsProviderOutput)),
  };
}

export function stoppedForTool(span: Span): boolean {
  const reasons = valuesAt(span, "gen_ai.response.finish_reasons", "llm.finish_reason");
  return stringsIn(reasons).some((reason) => /tool|function/i.test(reason));
}

function agree({ reply: a }: ModelCall, { reply: b }: ModelCall): boolean {
  const gist = (calls: ToolCall[]): Json => calls.map(({ tool, args }) => [tool, args]);
  return !a || !b || deepEqual(gist(a.calls), gist(b.calls));
}

export function modelCallsIn(tree: Tree): ModelCall[] {
  const all = tree.spans.filter((span) => kindOf(span) === "model").map(modelCallOf);
  return twinsOf(tree, all, agree).map((twins) => {
    const best = twins.findLast(({ reply }) => reply) ?? (twins[0] as ModelCall);
    return {
      ...best,
      input: twins.flatMap(({ input }) => input),
      definitions: twins.flatMap(({ definitions }) => definitions),
      hidesCalls: !best.reply && twins.some(({ hidesCalls }) => hidesCalls),
    };
  });
}
