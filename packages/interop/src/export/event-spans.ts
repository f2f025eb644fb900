// Describes each event of a trace as a span, under OpenTelemetry's GenAI conventions.
import type { ExecutionEvent, ModelEvent, ResultEvent, TraceEvent } from "@trust-boundary/contract";
import { type SpanBody, spanText } from "./span.ts";

export function toolSpan(call: ExecutionEvent, result: ResultEvent | undefined): SpanBody {
  const [input, output] = [spanText(call.args), spanText(result?.value)];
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

function eventSpan(name: string, value: unknown, error?: string): SpanBody {
  const detail = spanText(value);
  return { name, type: "event", input: detail, error, attributes: { "trust_boundary.detail": detail } };
}

/** A call that did not execute has none of a tool span's attributes, so that no reader takes it for an execution. */
export function notExecutedSpan({ tool, args }: ExecutionEvent, result: ResultEvent | undefined): SpanBody {
  return eventSpan(`not_executed ${tool}`, { tool, args, outcome: result?.outcome, value: result?.value });
}

export function modelSpan({ node, text, calls, tokens, exposed }: ModelEvent, provider: string): SpanBody {
  const parts = [
    ...(text === "" ? [] : [{ type: "text", content: text }]),
    ...calls.map(({ id, tool, args }) => ({ type: "tool_call", id, name: tool, arguments: args })),
  ];
  const output = spanText([{ role: "assistant", parts, finish_reason: calls.length > 0 ? "tool_call" : "stop" }]);
  return {
    name: "chat",
    type: "generation",
    output,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": provider,
      "gen_ai.output.messages": output,
      "gen_ai.usage.input_tokens": tokens?.input,
      "gen_ai.usage.output_tokens": tokens?.output,
      "trust_boundary.node": node,
      "trust_boundary.exposed": exposed,
    },
  };
}

/** An event that the conventions do not cover is sent whole, in a span named for its type. */
export function otherSpan(event: TraceEvent): SpanBody {
  return eventSpan(event.type, event, event.type === "error" ? spanText(event.message) : undefined);
}
