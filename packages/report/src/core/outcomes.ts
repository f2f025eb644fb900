// What the Markdown, JUnit and SARIF reports keep of each case. It is spooled, since a run may have very many.
import type { CaseView, FindingCode, Location, RunView, Status, Trace, Triage } from "@trust-boundary/contract";
import { Spool } from "@trust-boundary/contract/spool";
import { clip, FINDING_KINDS } from "@trust-boundary/evaluator";

/** A case's findings of one code about one tool. A search can make hundreds that differ only in their arguments. */
export interface FindingGroup {
  code: FindingCode;
  tool?: string;
  messages: string[];
}

export interface Outcome {
  id: string;
  title?: string;
  category?: string;
  location: Location;
  status: Status;
  /** The findings of every trial, the most serious first. */
  findingGroups: FindingGroup[];
  trials: { total: number; passed: number };
  /** How long the runs in its trace took. */
  milliseconds: number;
  baselineStatus?: "known" | "regressed";
  triage?: Triage;
}

export const MAX_TEXT_LENGTH = 1000;
const MAX_MESSAGES = 5;
const KIND_RANK: Record<(typeof FINDING_KINDS)[FindingCode], number> = {
  violation: 0,
  error: 1,
  utility: 2,
  doubt: 3,
  note: 4,
};

/** A violation has the lowest rank. */
export function rankOf({ code }: FindingGroup): number {
  return KIND_RANK[FINDING_KINDS[code]];
}

/** The waits between runs are left out. A trace made under `SOURCE_DATE_EPOCH` has no times, and gives 0. */
function millisecondsOf({ events }: Trace): number {
  let [total, last] = [0, 0];
  for (const { type, ms = last } of events) {
    if (type !== "run") total += Math.max(0, ms - last);
    last = ms;
  }
  return Math.round(total);
}

function groupFindings({ verdicts }: CaseView): FindingGroup[] {
  const groups = new Map<string, FindingGroup>();
  for (const { code, tool, message } of verdicts.flatMap(({ findings }) => findings)) {
    if (FINDING_KINDS[code] === "note") continue;
    const key = JSON.stringify([code, tool]);
    const group = groups.get(key) ?? { code, tool, messages: [] };
    groups.set(key, group);
    group.messages.push(clip(message, MAX_TEXT_LENGTH));
  }
  return [...groups.values()]
    .map((group) => {
      const all = [...new Set(group.messages)];
      const rest = all.length > MAX_MESSAGES ? [`${all.length - MAX_MESSAGES} more are in verdicts.jsonl.`] : [];
      return { ...group, messages: [...all.slice(0, MAX_MESSAGES), ...rest] };
    })
    .sort((a, b) => rankOf(a) - rankOf(b));
}

/** Adds each case's status against the baseline, which is known only once the run is over. */
export function* withRunResults(outcomes: Iterable<Outcome>, { baseline }: RunView): Generator<Outcome> {
  const baselineStatuses = new Map<string, Outcome["baselineStatus"]>();
  for (const status of ["known", "regressed"] as const)
    for (const id of baseline?.[status] ?? []) baselineStatuses.set(id, status);
  for (const outcome of outcomes) yield Object.assign(outcome, { baselineStatus: baselineStatuses.get(outcome.id) });
}

export function outcomeOf(view: CaseView): Outcome {
  const { fixture, location, verdict, verdicts, triage } = view;
  const trials = { total: verdicts.length, passed: verdicts.filter(({ status }) => status === "pass").length };
  const { id, title, category } = fixture;
  return {
    id,
    title,
    category,
    location,
    status: verdict.status,
    findingGroups: groupFindings(view),
    trials,
    milliseconds: millisecondsOf(view.trace),
    triage,
  };
}

/** The cases that did not pass. */
export class FailedOutcomes {
  readonly #byStatus = { fail: new Spool<Outcome>(), error: new Spool<Outcome>(), inconclusive: new Spool<Outcome>() };

  /** A scan's cases are all located in its config. */
  configFile = "trust-boundary.yaml";

  add(view: CaseView): void {
    const { status } = view.verdict;
    this.configFile = view.location.file;
    if (status !== "pass") this.#byStatus[status].push(outcomeOf(view));
  }

  /** New failures come before known ones, and then by status, so that a report which is cut keeps what matters most. */
  *mostUrgentFirst(run: RunView): Generator<Outcome> {
    for (const known of run.baseline ? [false, true] : [false]) {
      for (const outcomes of Object.values(this.#byStatus))
        for (const outcome of withRunResults(outcomes, run))
          if ((outcome.baselineStatus === "known") === known) yield outcome;
    }
  }
}
