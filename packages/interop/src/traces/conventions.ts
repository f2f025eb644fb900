// The attributes in which GenAI, OpenInference, Langfuse and the vendors record a span's kind, input and output.
import type { Json } from "@trust-boundary/contract";
import { aiSdkRepliesOf } from "./ai-sdk.ts";
import { LANGFUSE, LANGSMITH, type Span, textAt, valuesAt } from "./span.ts";
import { field, isTruncated, parseNested, unflatten } from "./values.ts";

/** An `untyped` span has no attribute that says what it is. */
export type SpanKind = "tool" | "model" | "other" | "untyped";

const INPUT = [LANGFUSE.input, "input.value", "traceloop.entity.input"];
const OUTPUT = [LANGFUSE.output, "output.value", "traceloop.entity.output"];

const CONTENT_KEYS = {
  arguments: [
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "tool_arguments",
    "ai.toolCall.args",
    ...INPUT,
  ],
  result: [
    "gen_ai.tool.call.result",
    "gcp.vertex.agent.tool_response",
    "tool_response",
    "ai.toolCall.result",
    ...OUTPUT,
  ],
  input: [
    "gen_ai.input.messages",
    "llm.input_messages",
    "gen_ai.prompt",
    "gcp.vertex.agent.llm_request",
    "ai.prompt.messages",
    ...INPUT,
    "ai.prompt",
  ],
  output: [
    "gen_ai.output.messages",
    "llm.output_messages",
    "gen_ai.completion",
    "gcp.vertex.agent.llm_response",
    ...OUTPUT,
  ],
  tools: ["gen_ai.tool.definitions", "llm.tools", "llm.request.functions", "ai.prompt.tools"],
};

/** Every recorded form of a span's input, output or the like, parsed. Forms that were not truncated come first. */
export function contentOf(span: Span, what: keyof typeof CONTENT_KEYS): Json[] {
  // Google's ADK, told to record no content, writes an empty object everywhere.
  const isBlanked = textAt(span, "gcp.vertex.agent.tool_response") === "{}";
  const found = CONTENT_KEYS[what].flatMap((key) => {
    if (isBlanked && key.startsWith("gcp.")) return [];
    const value = valuesAt(span, key)[0] ?? unflatten(span.attributes, key);
    return value === undefined ? [] : [parseNested(value)];
  });
  if (what === "output") found.push(...aiSdkRepliesOf(span));
  return found.sort((a, b) => Number(isTruncated(a)) - Number(isTruncated(b)));
}

/** A tool's arguments as they were recorded, if that was as text. */
export function argumentsTextOf(span: Span): string | undefined {
  return textAt(span, ...INPUT.toReversed());
}

/** Reads a value that the application attached to a span or to its trace. */
export function metadataOf(span: Span, key: string): Json | undefined {
  const holders = valuesAt(span, "metadata", LANGFUSE.metadata).map(parseNested);
  const prefixes = [
    "",
    `${LANGFUSE.metadata}.`,
    "langfuse.trace.metadata.",
    "langsmith.metadata.",
    "ai.telemetry.metadata.",
  ];
  return [
    ...valuesAt(span, ...prefixes.map((prefix) => prefix + key)),
    ...holders.flatMap((holder) => field(holder, key) ?? []),
  ][0];
}

const NAME_KEYS = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"];
const TOOL_SPAN = /^execute_tool\s+/;

export function kindOf(span: Span): SpanKind {
  const keys = ["gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind", "llm.request.type"];
  const declared = [...keys, LANGSMITH.kind, LANGFUSE.type]
    .flatMap((key) => textAt(span, key)?.toLowerCase() ?? [])
    .filter((kind) => !["span", "event", "unknown"].includes(kind));
  const declares = (...kinds: string[]): boolean => declared.some((kind) => kinds.includes(kind));
  // Google's ADK adds a span that sums up parallel calls, each of which has its own.
  if (span.name === "execute_tool (merged)") return "other";
  if (declares("tool", "execute_tool") || TOOL_SPAN.test(span.name)) return "tool";
  if (declares("chat", "text_completion", "completion", "generate_content", "llm", "generation")) return "model";
  if (declared.length > 0) return "other";
  if (textAt(span, ...NAME_KEYS)) return "tool";
  return textAt(span, "gen_ai.request.model") ? "model" : "untyped";
}

export function toolNameOf(span: Span): string {
  return textAt(span, ...NAME_KEYS, "traceloop.entity.name") ?? span.name.replace(TOOL_SPAN, "");
}

export function callIdOf(span: Span): string | undefined {
  return textAt(span, "gen_ai.tool.call.id", "tool_call.id", "ai.toolCall.id");
}
