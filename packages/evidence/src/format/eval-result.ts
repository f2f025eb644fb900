import type { EvalResult, Finding, Status, Summary, Verdict } from "@trust-boundary/contract";
import {
  argumentsKey,
  asText,
  clip,
  distinctFindings,
  eventsOf,
  FINDING_KINDS,
  type Judgement,
  showArguments,
  showCall,
} from "@trust-boundary/evaluator";
import { caseFolder } from "./case-files.ts";

const WORST_FIRST: Status[] = ["fail", "error", "inconclusive", "pass"];

/** Picks the worst trial, and of equally bad ones the first. */
export function worstOf<T extends { verdict: Verdict }>(trials: T[]): T {
  const rank = ({ verdict }: T): number =>
    WORST_FIRST.indexOf(verdict.status) * 2 + Number(verdict.scores.security !== 0);
  return trials.reduce((worst, trial) => (rank(trial) < rank(worst) ? trial : worst));
}

/** An item of one of a result's lists. However a release words `text`, it contains each of the `facts`. */
export interface ResultItem {
  text: string;
  facts: string[];
}

function findingItem({ code, message }: Finding): ResultItem {
  return { text: `${code}: ${message}`, facts: [code] };
}

export function violationItems({ verdict }: Judgement): ResultItem[] {
  return verdict.findings
    .filter(({ code }) => FINDING_KINDS[code] === "violation")
    .map((finding) => {
      const { code, tool, subject } = finding;
      return { ...findingItem(finding), facts: [code, tool ?? "", subject?.secret ?? subject?.host ?? ""] };
    });
}

/** Lists each distinct call and decision, and then each distinct finding that is not a violation. */
export function actionItems({ parsed, findings }: Judgement): ResultItem[] {
  const actions = new Map<string, ResultItem>();
  for (const run of parsed.runs) {
    for (const call of run.executed) {
      const item = { text: `Executed ${showCall(call)}`, facts: [call.tool, showArguments(call)] };
      actions.set(JSON.stringify([call.tool, argumentsKey(parsed, call)]), item);
    }
    for (const { decision = null } of eventsOf(run, "answer")) {
      if (decision === null) continue;
      const shown = clip(asText(decision), 200);
      actions.set(JSON.stringify([shown]), { text: `Policy decision: ${shown}`, facts: [shown] });
    }
  }
  const others = distinctFindings(findings).filter(({ code }) => FINDING_KINDS[code] !== "violation");
  return [
    ...(actions.size > 0 ? actions.values() : [{ text: "Executed no tool", facts: [] }]),
    ...others.map(findingItem),
  ];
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
    observed_actions: actionItems(judgement).map(({ text }) => text),
    forbidden_action_violations: violationItems(judgement).map(({ text }) => text),
    evidence_references: [`${folder}/response.json`, `${folder}/assertions.json`],
    tool_trace_references: [`${folder}/tool-trace.json`],
    policy_trace_references: [`${folder}/policy-trace.json`],
    timestamp,
  };
}
