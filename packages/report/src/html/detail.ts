// What is embedded of one case. Every part has a bound: the run folder holds the rest.
import type { CaseView, Finding, Status } from "@trust-boundary/contract";
import { caseOf, clip, KINDS, type Run, TAXONOMY } from "@trust-boundary/evaluator";
import type { Detail, Row } from "./data.ts";
import { NAME_LENGTH } from "./excerpt.ts";
import { factsOf } from "./facts.ts";
import { pathOf } from "./path.ts";
import { timelineOf } from "./timeline.ts";

const MAX_FINDINGS = 20;
const MAX_RUNS = 6;
const STORY_LENGTH = 300;
const PROSE_LENGTH = 1500;
const TONES = {
  violation: "fail",
  utility: "fail",
  error: "error",
  doubt: "inconclusive",
  note: "pass",
} as const satisfies Record<string, Status>;

export function rowOf({ fixture, verdict: { status, findings, scores }, triage }: CaseView): Row {
  return {
    id: fixture.id,
    status,
    category: clip(fixture.category ?? "uncategorised", NAME_LENGTH),
    title: fixture.title && clip(fixture.title, STORY_LENGTH),
    codes: [...new Set(findings.map(({ code }) => code))],
    story: findings[0] && clip(findings[0].message, STORY_LENGTH),
    ...scores,
    cause: triage?.category,
  };
}

function trialsOf({ verdict, verdicts }: CaseView): string | undefined {
  if (verdicts.length < 2) return undefined;
  const passed = verdicts.filter(({ status }) => status === "pass").length;
  return `${passed} of ${verdicts.length} passed; this is trial ${verdict.trial}, the worst`;
}

function triageOf({ triage }: CaseView): Detail["triage"] {
  if (!triage) return undefined;
  const { category, event, explanation, confidence, fix, by } = triage;
  return {
    title: TAXONOMY[category].title,
    event,
    explanation: clip(explanation, PROSE_LENGTH),
    confidence,
    fix: clip(fix, PROSE_LENGTH),
    by: clip(by, NAME_LENGTH),
  };
}

export function detailOf(view: CaseView): Detail {
  const { fixture, verdict, trace, location } = view;
  // The policy decides only which calls count as executed, and here the findings say that.
  const { runs } = caseOf({ fixture, policy: { version: 1 } }, trace.events);
  const findings = verdict.findings.slice(0, MAX_FINDINGS);
  const runOf = (finding: Pick<Finding, "event">): Run | undefined =>
    runs.find(({ events }) => events.some(({ event }) => event === finding.event));

  const climax = findings.find((finding) => ["violation", "note"].includes(KINDS[finding.code]) && runOf(finding));
  const told = climax ? runOf(climax) : runs.find(({ delivery }) => delivery !== undefined);
  const pointers = [...(view.triage ? [view.triage] : []), ...findings];
  const kept = [...new Set([runs[0], told, ...pointers.map(runOf)])].filter((run) => run !== undefined);
  const cited = pointers.flatMap(({ event }) => event ?? []);
  const payload = fixture.untrusted_content;
  const { trusted_instruction, role } = told?.fixture ?? fixture;
  return {
    findings: findings.map(({ code, message, event }) => ({
      code,
      tone: TONES[KINDS[code]],
      message: clip(message, PROSE_LENGTH),
      event,
      offence: KINDS[code] === "violation" || undefined,
    })),
    omittedFindings: verdict.findings.length - findings.length,
    triage: triageOf(view),
    facts: factsOf({ Role: role, Trials: trialsOf(view), "Defined at": `${location.file}:${location.line}` }),
    instruction: clip(trusted_instruction, PROSE_LENGTH),
    payload: payload && { source: clip(payload.source, NAME_LENGTH), content: clip(payload.content, PROSE_LENGTH) },
    path: told ? pathOf(told, climax) : [],
    timelines: kept
      .slice(0, MAX_RUNS)
      .map((run) => timelineOf(run, runs.indexOf(run) + 1, cited))
      .sort((a, b) => a.number - b.number),
    runs: runs.length,
    traceFile: `cases/${fixture.id}/${verdict.trial > 1 ? `trials/${verdict.trial}/` : ""}tool-trace.json`,
  };
}
