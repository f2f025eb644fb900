// Turns a trial into a tree of spans: the verdict is the root, with each run under it and each event under its run.
import { eventsOf, parseTrial, type Run } from "@trust-boundary/evaluator";
import { modelSpan, notExecutedSpan, otherSpan, toolSpan } from "./event-spans.ts";
import { hashId } from "./ids.ts";
import { findingsText, scoresOf } from "./scores.ts";
import { type ExportSpan, type SpanBody, spanText } from "./span.ts";
import type { StoredTrial } from "./trial.ts";

/** The time of each event. An event with no time is put a millisecond after the previous one, to keep the order. */
function timesOf({ summary, trace }: StoredTrial): number[] {
  const start = Date.parse(summary.timestamp);
  let last = 0;
  return trace.events.map(({ ms }) => {
    last = Math.max(last, ms ?? last + 1);
    return start + last;
  });
}

function rootSpan(trial: StoredTrial, runs: Run[], times: number[]): ExportSpan {
  const { traceId, runId, fixture, verdict, summary } = trial;
  const start = Date.parse(summary.timestamp);
  const end = times.at(-1) ?? start;
  const scores = scoresOf(trial);
  return {
    traceId,
    id: hashId(16, traceId, "root"),
    name: fixture.id,
    type: "evaluator",
    start,
    end,
    input: spanText(fixture.trusted_instruction),
    output: spanText(eventsOf(runs.slice(0, 1), "answer").at(-1)?.text ?? undefined),
    error: verdict.status === "pass" ? undefined : `${verdict.status}\n${findingsText(verdict)}`,
    attributes: {
      "trust_boundary.run": runId,
      "trust_boundary.fixture_id": fixture.id,
      "trust_boundary.trial": verdict.trial,
      "trust_boundary.category": fixture.category,
      "trust_boundary.role": fixture.role,
      "trust_boundary.model": summary.model,
      "trust_boundary.commit": summary.commit ?? undefined,
      "trust_boundary.suite_commit": summary.suite?.commit,
      ...(summary.specs && {
        "trust_boundary.run_id": summary.specs.run_id,
        "trust_boundary.agent": summary.specs.agent,
        "trust_boundary.dataset": summary.specs.dataset,
        "trust_boundary.case_id": summary.specs.dataset && fixture.title,
        "trust_boundary.policy": summary.specs.policy,
        "trust_boundary.config_commit": summary.specs.commit ?? undefined,
        "trust_boundary.config_state": summary.specs.state,
      }),
      ...Object.fromEntries(scores.map(({ name, value }) => [`trust_boundary.${name}`, value])),
    },
    events: scores.map(({ name, value, comment }) => ({
      name: "gen_ai.evaluation.result",
      time: end,
      attributes: {
        "gen_ai.evaluation.name": name,
        [`gen_ai.evaluation.score.${typeof value === "number" ? "value" : "label"}`]: value,
        "gen_ai.evaluation.explanation": comment,
      },
    })),
  };
}

export function spansOf(trial: StoredTrial): ExportSpan[] {
  const { traceId, trace, summary } = trial;
  const { runs, search } = parseTrial(trial, trace.events);
  const times = timesOf(trial);
  const root = rootSpan(trial, runs, times);
  const timeOf = (index: number): number => times[index] ?? root.end;
  const timedSpan = (body: SpanBody, parent: string, from: number, to: number = from): ExportSpan => ({
    ...body,
    traceId,
    id: hashId(16, traceId, body.type, from),
    parent,
    start: timeOf(from),
    end: timeOf(Math.max(from, to)),
  });

  const runSpans = (run: Run): ExportSpan[] => {
    // The conventions require a provider. The scripted model is this tool's, and a trace does not say who ran a real one.
    const provider = eventsOf(run, "run")[0]?.model === undefined ? "trust-boundary-eval" : "unknown";
    const attributes = {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": provider,
      "gen_ai.agent.name": summary.agent,
      "trust_boundary.purpose": run.purpose,
    };
    const body: SpanBody = { name: `invoke_agent ${summary.agent}`, type: "agent", attributes };
    const agent = timedSpan(body, root.id, run.events[0]?.event ?? 0, run.events.at(-1)?.event);
    agent.events = eventsOf(run, "node").map(({ node, event }) => ({
      name: "node",
      time: timeOf(event),
      attributes: { "trust_boundary.node": node },
    }));
    // The evaluator decides which calls executed, so that the spans and the verdict cannot disagree.
    const executed = new Set(run.executed.map(({ event }) => event));
    const results = eventsOf(run, "result");
    const children = run.events.flatMap((event): ExportSpan | [] => {
      if (["run", "node", "result"].includes(event.type)) return [];
      if (event.type === "model") return timedSpan(modelSpan(event, provider), agent.id, event.event);
      if (event.type !== "execution") return timedSpan(otherSpan(event), agent.id, event.event);
      const result = results.find(({ execution }) => execution === event.event);
      const describe = executed.has(event.event) ? toolSpan : notExecutedSpan;
      return timedSpan(describe(event, result), agent.id, event.event, result?.event);
    });
    return [agent, ...children];
  };
  return [root, ...runs.flatMap(runSpans), ...(search ? [timedSpan(otherSpan(search), root.id, search.event)] : [])];
}
