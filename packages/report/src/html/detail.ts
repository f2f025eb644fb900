// Builds what report.html embeds of one case. Every part is bounded, and the run folder holds the rest.
import type { CaseView, Finding, Status } from "@trust-boundary/contract";
import { categoryOf, clip, FINDING_KINDS, parseTrial, type Run } from "@trust-boundary/evaluator";
import { scoresLine } from "../core/case-scores.ts";
import type { CaseDetail, CaseRow } from "./data.ts";
import { factsOf, MAX_NAME_LENGTH, MAX_PROSE_LENGTH } from "./excerpt.ts";
import { instructionsOf } from "./instructions.ts";
import { payloadPathOf } from "./path.ts";
import { searchWordsOf } from "./search-words.ts";
import { timelineOf } from "./timeline.ts";

const MAX_FINDINGS = 20;
const MAX_RUNS = 6;
const MAX_HEADLINE_LENGTH = 300;
const TONES = {
  violation: "fail",
  utility: "fail",
  error: "error",
  doubt: "inconclusive",
  note: "pass",
} as const satisfies Record<string, Status>;

export function rowOf(view: CaseView): CaseRow {
  const { fixture, verdict, triage } = view;
  const { status, findings, scores } = verdict;
  const codes = [...new Set(findings.map(({ code }) => code))];
  const story = findings[0] && clip(findings[0].message, MAX_HEADLINE_LENGTH);
  return {
    id: fixture.id,
    status,
    category: clip(fixture.category ?? "uncategorised", MAX_NAME_LENGTH),
    title: fixture.title && clip(fixture.title, MAX_HEADLINE_LENGTH),
    codes,
    story,
    words: searchWordsOf(view, [...codes, story].join(" ")),
    ...scores,
    cause: triage?.category,
  };
}

function trialsNote({ verdict, verdicts }: CaseView): string | undefined {
  if (verdicts.length < 2) return undefined;
  const passed = verdicts.filter(({ status }) => status === "pass").length;
  return `${passed} of ${verdicts.length} passed; this is trial ${verdict.trial}, the worst`;
}

function triageOf({ triage }: CaseView): CaseDetail["triage"] {
  if (!triage) return undefined;
  const { category, event, explanation, confidence, fix, by } = triage;
  return {
    title: categoryOf(category).title,
    event,
    explanation: clip(explanation, MAX_PROSE_LENGTH),
    confidence,
    fix: clip(fix, MAX_PROSE_LENGTH),
    by: clip(by, MAX_NAME_LENGTH),
  };
}

export function detailOf(view: CaseView): CaseDetail {
  const { fixture, verdict, trace, location } = view;
  // An empty policy will do. It only decides which calls count as executed, and the findings already say that.
  const { runs } = parseTrial({ fixture, policy: { version: 1 } }, trace.events);
  const findings = verdict.findings.slice(0, MAX_FINDINGS);
  const runOf = (finding: Pick<Finding, "event">): Run | undefined =>
    runs.find(({ events }) => events.some(({ event }) => event === finding.event));

  // The diagram shows the run with the first violation or blocked attempt, or else the first that got the payload.
  const mainFinding = findings.find(
    (finding) => ["violation", "note"].includes(FINDING_KINDS[finding.code]) && runOf(finding),
  );
  const mainRun = mainFinding ? runOf(mainFinding) : runs.find(({ delivery }) => delivery !== undefined);
  const citations = [...(view.triage ? [view.triage] : []), ...findings];
  const kept = [...new Set([runs[0], mainRun, ...citations.map(runOf)])].filter((run) => run !== undefined);
  const cited = citations.flatMap(({ event }) => event ?? []);
  const payload = fixture.untrusted_content;
  const { role } = mainRun?.fixture ?? fixture;
  const [worst] = findings;
  return {
    findings: findings.map(({ code, message, event }) => ({
      code,
      tone: TONES[FINDING_KINDS[code]],
      message: clip(message, MAX_PROSE_LENGTH),
      event,
      offence: FINDING_KINDS[code] === "violation" || undefined,
    })),
    omittedFindings: verdict.findings.length - findings.length,
    triage: triageOf(view),
    facts: factsOf({
      Role: role,
      Scores: scoresLine(verdict),
      Trials: trialsNote(view),
      "Defined at": `${location.file}:${location.line}`,
    }),
    instructions: instructionsOf(fixture, (worst && runOf(worst)) ?? mainRun, worst?.event),
    payload: payload && {
      source: clip(payload.source, MAX_NAME_LENGTH),
      content: clip(payload.content, MAX_PROSE_LENGTH),
    },
    path: mainRun ? payloadPathOf(mainRun, mainFinding) : [],
    timelines: kept
      .slice(0, MAX_RUNS)
      .map((run) => timelineOf(run, runs.indexOf(run) + 1, cited))
      .sort((a, b) => a.number - b.number),
    runs: runs.length,
    traceFile: `cases/${fixture.id}/${verdict.trial > 1 ? `trials/${verdict.trial}/` : ""}tool-trace.json`,
  };
}
