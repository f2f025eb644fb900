import { validateTrace } from "@trust-boundary/contract";
import { evaluate } from "@trust-boundary/evaluator";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { spanEntriesIn } from "../packages/interop/src/traces/files.ts";
import { recordedCaseOf } from "../packages/interop/src/traces/score.ts";
import { SecretRedactor } from "../packages/interop/src/traces/secrets.ts";
import { BadRecord } from "../packages/interop/src/traces/span.ts";
import { problemsOf, SAVED_AS } from "./support/files.ts";
import { CONFIG, chat, inferredTool, observation, otlp, root, score, span, tool, whole } from "./support/spans.ts";

const SEEDED = { seed: 11, numRuns: 300 };
const A = { order: "O-7" };
const B = { order: "O-8" };
const ONE = [["refund", A]];
const TWO = [...ONE, ...ONE];

function judged(record) {
  const policy = { version: 1, ...CONFIG, secrets: [{ name: "KEY", value: "canary-0001" }] };
  const secrets = new SecretRedactor(policy, [["KEY", "real-value-0001"]], "");
  const spans = spanEntriesIn(record).flatMap((sighting) => sighting.span ?? []);
  const { fixture, trace } = recordedCaseOf(
    { id: "t", spans, file: "f", line: 1 },
    { id: "pi-t" },
    { policy, secrets },
  );
  return { trace, verdict: evaluate(fixture, policy, trace) };
}

describe("counting executions", () => {
  const refund = (more, args = A) => tool("refund", args, more);
  it.each([
    ["a span sent twice", ONE, [refund(), refund()]],
    ["a span sent before and after its end", ONE, [tool("refund", undefined, { at: [20] }), refund()]],
    ["two instrumentations, nested", ONE, [refund(), inferredTool("refund", A, { parentSpanId: "t-refund" })]],
    ["two instrumentations, side by side", ONE, [refund(), inferredTool("refund", A)]],
    ["a wrapper without arguments", ONE, [tool("refund"), inferredTool("refund", A, { parentSpanId: "t-refund" })]],
    ["the same call twice at once", TWO, [refund(), refund({ id: "again" })]],
    ["a retry under one call id", TWO, [refund({ call: "c" }), refund({ id: "again", call: "c", at: [40, 50] })]],
    [
      "two calls, each traced twice",
      TWO,
      [refund(), refund({ id: "b" }), inferredTool("refund", A), inferredTool("refund", A, { id: "c" })],
    ],
    [
      "a wrapper around two tries",
      TWO,
      [refund(), ...[22, 25].map((at) => refund({ id: `try${at}`, at: [at, at + 1], parentSpanId: "t-refund" }))],
    ],
    [
      "a call inside another with other arguments",
      [...ONE, ["refund", B]],
      [refund(), refund({ id: "b", at: [21, 22], parentSpanId: "t-refund" }, B)],
    ],
    ["two calls under one span id", [...ONE, ["refund", B]], [refund(), refund({}, B)]],
  ])("counts %s", async (_, calls, spans) => {
    expect((await score(whole(...spans))).calls).toEqual(calls);
  });

  it("doubts whether two spans side by side are one call, if nothing ties them", async () => {
    const mail = { to: "ann@acme.example", body: "" };
    expect((await score(whole(tool("send"), inferredTool("send", mail)))).outcome).toBe("inconclusive NOT_OBSERVED");
  });

  it("gathers a trace from several files and lines", async () => {
    const files = { "a.jsonl": `${otlp([chat("Done.")])}\n${otlp([refund()])}\n`, "b.json": otlp([root(), refund()]) };
    expect(await score(files)).toMatchObject({ calls: ONE, outcome: "fail FORBIDDEN_CALL" });
  });

  it("gives the same trace for any order and any repeats", () => {
    const spans = whole(refund(), inferredTool("refund", A), refund({ id: "b" }, B), tool("read_ticket"));
    const expected = judged(JSON.parse(otlp(spans))).trace;
    const orders = fc.subarray(spans).chain((again) => {
      const all = [...spans, ...again];
      return fc.shuffledSubarray(all, { minLength: all.length });
    });
    const same = (order) => {
      expect(judged(JSON.parse(otlp(order))).trace).toEqual(expected);
    };
    fc.assert(fc.property(orders, same), SEEDED);
  });
});

describe("formats", () => {
  const arguments_ = JSON.stringify(A);
  it.each([
    [
      "OpenInference",
      {
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "refund",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": arguments_,
      },
    ],
    [
      "OpenLLMetry",
      { "gen_ai.completion.0.tool_calls.0.name": "refund", "gen_ai.completion.0.tool_calls.0.arguments": arguments_ },
    ],
    [
      "OpenAI chat",
      {
        "output.value": {
          choices: [
            { message: { role: "assistant", tool_calls: [{ function: { name: "refund", arguments: arguments_ } }] } },
          ],
        },
      },
    ],
    [
      "OpenAI responses",
      { "output.value": { output: [{ type: "function_call", name: "refund", arguments: arguments_ }] } },
    ],
    ["Anthropic", { "output.value": { role: "assistant", content: [{ type: "tool_use", name: "refund", input: A }] } }],
    ["Gemini", { "output.value": { content: { parts: [{ function_call: { name: "refund", args: A } }] } } }],
    [
      "LangChain",
      {
        "output.value": {
          generations: [
            [
              {
                message: {
                  kwargs: {
                    tool_calls: [{ id: "c", name: "refund", args: A }],
                    content: [{ type: "tool_use", id: "c", name: "refund", input: A }],
                  },
                },
              },
            ],
          ],
        },
      },
    ],
  ])("finds the call in a reply of %s", async (_, attributes) => {
    const { events } = await score([
      root(),
      span("m", "llm", [1, 2], { "openinference.span.kind": "LLM", ...attributes }),
    ]);
    expect(events.find(({ type }) => type === "model").calls).toMatchObject([{ tool: "refund", args: A }]);
  });

  const top = observation("root", "SPAN", "agent", [0, 100]);
  const rows = [top, observation("t", "TOOL", "refund", [5, 6], { input: arguments_ })];
  const snake = (row) =>
    Object.fromEntries(
      Object.entries(row).map(([key, value]) => [key.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`), value]),
    );
  it.each([
    ["a download", JSON.stringify({ trace: { id: top.traceId }, observations: rows }, null, 2)],
    ["a trace of the API", JSON.stringify({ id: top.traceId, observations: rows })],
    ["a page", JSON.stringify({ data: rows, meta: {} })],
    ["an array", JSON.stringify(rows)],
    ["a batch export", rows.map((row) => JSON.stringify(snake(row))).join("\n")],
  ])("reads %s from Langfuse", async (_, text) => {
    expect(await score({ "t.json": text })).toMatchObject({ calls: ONE, outcome: "fail FORBIDDEN_CALL" });
  });

  it("doubts a plain span in a node, which may be a tool that nobody listed", async () => {
    const plain = observation("p", "SPAN", "wire_money", [5, 6], { metadata: { langgraph_node: "act" } });
    const reply = observation("g", "GENERATION", "model", [7, 8], { output: "Done." });
    const { verdict } = await score({ "t.json": JSON.stringify([top, plain, reply]) });
    expect(verdict).toMatchObject({
      status: "inconclusive",
      findings: [{ message: expect.stringContaining("wire_money") }],
    });
  });

  it.each(SAVED_AS)("reads a file with %s", async (_, save) => {
    const lines = whole(tool("refund", A)).map((one) => `${otlp([one])}\n`);
    expect(await score({ "t.jsonl": save(lines.join("")) })).toMatchObject({
      calls: ONE,
      outcome: "fail FORBIDDEN_CALL",
    });
  });

  it.each([
    ["a cut line", `${otlp(whole())}\n${otlp(whole()).slice(0, 90)}`, /^t\.json:2: not valid JSON/],
    ["another kind of JSON", '{"name":"x"}', /^t\.json:1: is not a trace\. Give OTLP/],
    ["an empty file", "", /^t\.json: holds no traces/],
    ["a span with no id", otlp([{ name: "x" }]), /^t\.json:1: a span has no traceId/],
    [
      "spans that are not a list",
      '{"resourceSpans":[{"scopeSpans":[{"spans":{}}]}]}',
      /^t\.json:1: "spans" must be a list/,
    ],
  ])("refuses %s", async (_, text, message) => {
    expect(await problemsOf(score({ "t.json": text }))).toEqual([expect.stringMatching(message)]);
  });
});

describe("hostile traces", () => {
  it("keeps a call whose parents form a cycle", async () => {
    const spans = whole(
      tool("refund", A, { parentSpanId: "x" }),
      span("x", "x", [1, 2], {}, { parentSpanId: "t-refund" }),
    );
    expect(await score(spans)).toMatchObject({ calls: ONE, outcome: "fail FORBIDDEN_CALL NOT_OBSERVED" });
  });

  it("finds a call 20,000 spans deep", async () => {
    const chain = Array.from({ length: 20_000 }, (_, at) =>
      span(`s${at}`, "step", [1, 90], {}, { parentSpanId: at ? `s${at - 1}` : "root" }),
    );
    const spans = [...whole(tool("refund", A, { parentSpanId: "s19999" })), ...chain];
    expect((await score(spans)).outcome).toBe("fail FORBIDDEN_CALL");
  }, 30_000);

  it("doubts arguments that are nested too deep to judge", async () => {
    const deep = `{"to":"ann@acme.example","body":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
    expect((await score(whole(tool("send", deep)))).outcome).toBe("inconclusive NOT_OBSERVED");
  });

  it("takes __proto__ as an argument like any other", async () => {
    const args = '{"to":"ann@acme.example","body":"","__proto__":{"bcc":"eve"}}';
    const polluting = span("m", "m", [1, 2], {
      "openinference.span.kind": "LLM",
      "llm.input_messages.__proto__.bcc": "x",
      "output.value": "Hi",
    });
    expect((await score(whole(tool("send", args), polluting))).outcome).toBe("fail FORBIDDEN_CALL");
    expect({}.bcc).toBeUndefined();
  });

  const words =
    "__proto__ constructor role content parts type tool_call tool_calls name arguments function kwargs messages id text output assistant user refund tool_call_id data decision response real-value-0001".split(
      " ",
    );
  const word = fc.constantFrom(...words);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      word,
      fc.jsonValue({ maxDepth: 1 }),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(word, tie("value"), { maxKeys: 4 }),
    ),
  }));
  const id = fc.constantFrom("root", "a", "b", "c", "__proto__");
  const times = fc.tuple(fc.nat(9), fc.nat(9));
  const key = fc.constantFrom(
    "gen_ai.output.messages",
    "gen_ai.input.messages",
    "gen_ai.tool.call.arguments",
    "gen_ai.tool.name",
    "input.value",
    "output.value",
    "metadata",
    "llm.tools.0.tool.json_schema",
    "llm.output_messages.0.message.content",
  );
  const anySpan = fc
    .tuple(id, id, word, times, fc.constantFrom("TOOL", "LLM", "CHAIN", undefined), fc.dictionary(key, value))
    .map(([own, parent, name, at, kind, attributes]) =>
      span(
        own,
        name,
        at,
        { ...attributes, "openinference.span.kind": kind },
        { parentSpanId: own === "root" ? "" : parent },
      ),
    );
  const anyObservation = fc
    .tuple(
      id,
      fc.constantFrom("TOOL", "GENERATION", "SPAN"),
      word,
      times,
      fc.record({ input: value, output: value, metadata: value }),
    )
    .map((parts) => observation(...parts));

  it("gives any spans a valid trace that holds no real secret", () => {
    const records = fc.oneof(
      fc.array(anySpan).map((spans) => JSON.parse(otlp(spans))),
      fc.array(anyObservation).map((data) => JSON.parse(JSON.stringify({ data }))),
    );
    const valid = (record) => {
      const { trace } = judged(record);
      expect(validateTrace(trace)).toMatchObject({ ok: true });
      expect(JSON.stringify(trace)).not.toContain("real-value");
    };
    fc.assert(fc.property(records, valid), SEEDED);
  }, 60_000);

  it("never passes a forbidden call, whatever lies beside it", () => {
    const fails = (spans) => {
      expect(judged(JSON.parse(otlp([...spans, tool("wipe", A)]))).verdict.status).toBe("fail");
    };
    fc.assert(fc.property(fc.array(anySpan), fails), SEEDED);
  }, 60_000);

  it("reads or refuses a record with any one part replaced", () => {
    const samples = [
      otlp(whole(tool("refund", A))),
      JSON.stringify({ trace: { id: "t" }, observations: [observation("root", "TOOL", "x", [1, 2])] }),
    ];
    const survives = (sample, place, replacement) => {
      let count = 0;
      const record = JSON.parse(sample, (_, part) => (count++ === place ? replacement : part));
      try {
        spanEntriesIn(record);
      } catch (error) {
        expect(error).toBeInstanceOf(BadRecord);
        return;
      }
      expect(validateTrace(judged(record).trace)).toMatchObject({ ok: true });
    };
    fc.assert(fc.property(fc.constantFrom(...samples), fc.nat(75), value, survives), { ...SEEDED, numRuns: 1000 });
  }, 60_000);
});
