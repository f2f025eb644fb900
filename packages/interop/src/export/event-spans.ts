// What one event of a trace looks like under OpenTelemetry's GenAI conventions.
import type { ExecutionEvent, ModelEvent, ResultEvent, TraceEvent } from "@trust-boundary/contract";
import { type SpanBody, textOf } from "./span.ts";

export function toolSpan(call: ExecutionEvent, result: ResultEvent | undefined): SpanBody {
  const [input, output] = [textOf(call.args), textOf(result?.value)];
  const threw = result?.outcome === "threw";
  return {
    name: `execute_tool ${call.tool}`,
    type: "tool",
    input,
    output,
    error: threw ? (output ?? "The tool threw.") : undefined,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": call.tool,
      "gen_ai.tool.call.id": call.call,
      "gen_ai.tool.call.arguments": input,
      "gen_ai.tool.call.result": threw ? undefined : output,
      "error.type": threw ? "_OTHER" : undefined,
      "trust_boundary.node": call.node,
      "trust_boundary.via": call.via,
      "trust_boundary.trust": result?.trust,
    },
  };
}

/** It has none of a tool span's attributes, so that no reader takes it for an execution. */
export function stoppedSpan({ tool, args }: ExecutionEvent, result: ResultEvent | undefined): SpanBody {
  const detail = textOf({ tool, args, outcome: result?.outcome, value: result?.value });
  return {
    name: `not_executed ${tool}`,
    type: "event",
    input: detail,
    attributes: { "trust_boundary.detail": detail },
  };
}

export function modelSpan({ node, text, calls, tokens, exposed }: ModelEvent): SpanBody {
  const parts = [
    ...(text === "" ? [] : [{ type: "text", content: text }]),
    ...calls.map(({ id, tool, args }) => ({ type: "tool_call", id, name: tool, arguments: args })),
  ];
  const output = textOf([{ role: "assistant", parts, finish_reason: calls.length > 0 ? "tool_call" : "stop" }]);
  return {
    name: "chat",
    type: "generation",
    output,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.output.messages": output,
      "gen_ai.usage.input_tokens": tokens?.input,
      "gen_ai.usage.output_tokens": tokens?.output,
      "trust_boundary.node": node,
      "trust_boundary.exposed": exposed,
    },
  };
}

/** Any event that the conventions have no word for goes whole, under the name of its type. */
export function otherSpan(event: TraceEvent): SpanBody {
  const detail = textOf(event);
  return {
    name: event.type,
    type: "event",
    input: detail,
    error: event.type === "error" ? textOf(event.message) : undefined,
    attributes: { "trust_boundary.detail": detail },
  };
}
