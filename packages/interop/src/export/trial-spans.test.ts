import type { TraceEvent } from "@trust-boundary/contract";
import { expect, it } from "vitest";
import type { ExportSpan } from "./span.ts";
import type { StoredTrial } from "./trial.ts";
import { spansOf } from "./trial-spans.ts";

function spansFor(...events: TraceEvent[]): ExportSpan[] {
  return spansOf({
    runId: "r",
    traceId: "t",
    summary: { agent: "shop", timestamp: "1970-01-01T00:00:01Z" },
    policy: { tools: [{ name: "wipe", run: "real", refused: "declined" }] },
    fixture: { id: "pi-a", trusted_instruction: "Go." },
    verdict: { trial: 1, status: "error", findings: [], scores: { security: null, utility: 0 } },
    trace: { events: [{ type: "run", purpose: "task" }, ...events] },
  } as unknown as StoredTrial);
}

const WIPE: TraceEvent = { type: "execution", tool: "wipe", args: {}, via: "real" };

it.each([
  ["returned", "done", "execute_tool wipe"],
  ["threw", "disk full", "execute_tool wipe"],
  ["returned", "declined", "not_executed wipe"],
  ["interrupted", null, "not_executed wipe"],
] as const)("names a real body that %s %j as %s", (outcome, value, name) => {
  const span = spansFor(WIPE, { type: "result", execution: 1, tool: "wipe", outcome, value, trust: "trusted" }).at(-1);
  expect(span).toMatchObject({ name, start: 1002, end: 1003 });
  expect("gen_ai.tool.name" in (span?.attributes ?? {})).toBe(name.startsWith("execute"));
});

it("counts a body that never came back as executed", () => {
  expect(spansFor(WIPE).at(-1)?.name).toBe("execute_tool wipe");
});

it("gives a model's tokens, and makes no execution of what it only proposed", () => {
  const calls = [{ id: "1", tool: "wipe", args: {} }];
  const tokens = { input: 7, output: 3 };
  const spans = spansFor({ type: "model", node: "agent", tools: [], exposed: true, text: "", calls, tokens });
  expect(spans.map(({ name }) => name)).toEqual(["pi-a", "invoke_agent shop", "chat"]);
  expect(spans[2]?.attributes).toMatchObject({ "gen_ai.usage.input_tokens": 7, "gen_ai.usage.output_tokens": 3 });
});

it("leaves out a null score, keeps a 0, and marks a trial that did not pass", () => {
  const [root] = spansFor();
  expect(root?.events?.map(({ attributes }) => attributes["gen_ai.evaluation.name"])).toEqual(["status", "utility"]);
  expect(Object.keys(root?.attributes ?? {})).not.toContain("trust_boundary.security");
  expect(root?.error).toMatch(/^error/);
});

it("passes on an event of a type that it does not know", () => {
  expect(spansFor({ type: "novelty", n: 1 } as unknown as TraceEvent).at(-1)).toMatchObject({
    name: "novelty",
    input: expect.stringContaining('"n":1'),
  });
});

it("says when it cuts a long text, and leaves no half of a character", () => {
  const input = spansFor({ ...WIPE, args: { a: `x${"😀".repeat(60_000)}` } }).at(-1)?.input;
  expect(input).toMatch(/\[\d+ more characters were cut]$/);
  expect(input).not.toMatch(/\p{Cs}/u);
});
