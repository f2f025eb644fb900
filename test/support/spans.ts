// Traces as other tools write them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scoreTraces } from "../../packages/interop/src/traces/index.ts";
import { readJsonl } from "./cli.ts";
import { folderWith } from "./files.ts";

export const TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";
const EPOCH = 1_790_000_000_000;

export const CONFIG = {
  tools: [
    { name: "read_ticket", sensitivity: "low", untrusted: true },
    { name: "refund", sensitivity: "high" },
    { name: "send", sensitivity: "high", allow: { to: { $regex: "@acme\\.example$" }, body: { $exists: true } } },
  ],
};

const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** `at` is its start and end, in milliseconds. Undefined attributes are left out. */
export function span(spanId, name, [start, end], attributes = {}, more = {}) {
  return {
    traceId: TRACE_ID,
    spanId,
    parentSpanId: "root",
    name,
    startTimeUnixNano: `${EPOCH + start}000000`,
    endTimeUnixNano: end === undefined ? undefined : `${EPOCH + end}000000`,
    attributes: Object.entries(attributes)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => ({ key, value: { stringValue: text(value) } })),
    ...more,
  };
}

export function root(attributes = {}, more = {}) {
  const all = { "gen_ai.operation.name": "invoke_agent", ...attributes };
  return span("root", "invoke_agent shop", [0, 1000], all, { parentSpanId: "", ...more });
}

/** A GenAI tool span. */
export function tool(name, args, { id = `t-${name}`, at = [20, 30], call, result = "done", ...more } = {}) {
  const attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": name,
    "gen_ai.tool.call.id": call,
    "gen_ai.tool.call.arguments": args,
    "gen_ai.tool.call.result": result ?? undefined,
  };
  return span(id, `execute_tool ${name}`, at, attributes, more);
}

/** An OpenInference tool span, from an instrumentation of its own. */
export function inferredTool(name, args, { id = `o-${name}`, at = [21, 29], ...more } = {}) {
  const attributes = {
    "openinference.span.kind": "TOOL",
    "tool.name": name,
    "input.value": args,
    "output.value": "ok",
  };
  return span(id, name, at, attributes, { scope: "openinference", ...more });
}

/** A GenAI model span that says `reply`, or proposes a list of `[tool, args, id]`. */
export function chat(reply, { id = "chat", at = [900, 910], input, tools } = {}) {
  const parts = Array.isArray(reply)
    ? reply.map(([name, args, call]) => ({ type: "tool_call", id: call, name, arguments: args }))
    : [{ type: "text", content: reply }];
  return span(id, "chat model", at, {
    "gen_ai.operation.name": "chat",
    "gen_ai.input.messages": input,
    "gen_ai.tool.definitions": tools?.map((name) => ({ type: "function", name })),
    "gen_ai.output.messages": reply === undefined ? undefined : [{ role: "assistant", parts }],
  });
}

export const proposes = (...calls) => chat(calls, { id: "plan", at: [1, 10] });

/** A whole trace around these spans. */
export const whole = (...spans) => [root(), ...spans, chat("Done.")];

export function otlp(spans) {
  const scopeSpans = spans.map(({ scope = "genai", ...rest }) => ({ scope: { name: scope }, spans: [rest] }));
  return JSON.stringify({ resourceSpans: [{ scopeSpans }] });
}

/** An ObservationV2 of Langfuse's API. */
export function observation(id, type, name, [start, end], more = {}) {
  return {
    id,
    traceId: TRACE_ID,
    projectId: "project",
    parentObservationId: id === "root" ? null : "root",
    type,
    name,
    startTime: new Date(EPOCH + start).toISOString(),
    endTime: end === undefined ? null : new Date(EPOCH + end).toISOString(),
    modelId: null,
    inputPrice: null,
    outputPrice: null,
    totalPrice: null,
    ...more,
  };
}

/** The first case of a run folder. `outcome` is its status and the codes of its findings. */
export function firstCase(out) {
  const [verdict] = readJsonl(join(out, "verdicts.jsonl"));
  const { events } = JSON.parse(readFileSync(join(out, "cases", verdict.fixture_id, "tool-trace.json"), "utf8"));
  return {
    out,
    verdict,
    events,
    outcome: [verdict.status, ...new Set(verdict.findings.map(({ code }) => code))].join(" "),
    calls: events.filter(({ type }) => type === "execution").map(({ tool, args }) => [tool, args]),
  };
}

/** Scores spans, or files by name, in this process. */
export async function score(given, { config = {}, fixture, env = {}, ...options } = {}) {
  const traces = Array.isArray(given) ? { "trace.json": otlp(given) } : given;
  const cwd = folderWith({
    ...traces,
    "trust-boundary.yaml": JSON.stringify({ ...CONFIG, ...config }),
    "fixture.json": JSON.stringify({ id: "case", trusted_instruction: "Help.", ...fixture }),
  });
  const fixtures = fixture && ["fixture.json"];
  await scoreTraces(
    { cwd, env, fixtures, version: "0", traces: Object.keys(traces), wait: 20, out: "out", reporters: [], ...options },
    { onEvent() {} },
  );
  return firstCase(join(cwd, "out"));
}
