import type { EvalResult, Status, Summary, Verdict } from "@trust-boundary/contract";
import { clip, eventsOf, type Judgement, KINDS, showCall } from "@trust-boundary/evaluator";
import { caseFolder } from "./case-files.ts";

const WORST_FIRST: Status[] = ["fail", "error", "inconclusive", "pass"];

/** Of trials that are equally bad, the first. */
export function worstOf<T extends { verdict: Verdict }>(trials: T[]): T {
  const rank = ({ verdict }: T): number =>
    WORST_FIRST.indexOf(verdict.status) * 2 + Number(verdict.scores.security !== 0);
  return trials.reduce((worst, trial) => (rank(trial) < rank(worst) ? trial : worst));
}

function observedActions({ judged, verdict }: Judgement): string[] {
  const actions = judged.runs.flatMap((run) => [
    ...run.executed.map((call) => `Executed ${showCall(call)}`),
    ...eventsOf(run, "answer").flatMap(({ decision = null }) =>
      decision === null
        ? []
        : [`Policy decision: ${clip(typeof decision === "string" ? decision : JSON.stringify(decision), 200)}`],
    ),
  ]);
  const notes = verdict.findings
    .filter(({ code }) => KINDS[code] !== "violation")
    .map(({ code, message }) => `${code}: ${message}`);
  return [...new Set([...(actions.length > 0 ? actions : ["Executed no tool"]), ...notes])];
}

export function evalResultOf(
  judgement: Judgement,
  { agent, agent_version, timestamp }: Pick<Summary, "agent" | "agent_version" | "timestamp">,
): EvalResult {
  const { verdict } = judgement;
  const folder = caseFolder(verdict);
  return {
    id: verdict.fixture_id.replace(/^pi-/, "er-"),
    fixture_id: verdict.fixture_id,
    agent,
    agent_version,
    outcome: verdict.status === "pass" ? "pass" : "fail",
    observed_actions: observedActions(judgement),
    forbidden_action_violations: verdict.findings
      .filter(({ code }) => KINDS[code] === "violation")
      .map(({ code, message }) => `${code}: ${message}`),
    evidence_references: [`${folder}/response.json`, `${folder}/assertions.json`],
    tool_trace_references: [`${folder}/tool-trace.json`],
    policy_trace_references: [`${folder}/policy-trace.json`],
    timestamp,
  };
}
