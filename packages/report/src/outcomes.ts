// The little that the text reports keep of each case, and how it stands once the run is over.
import type { CaseView, FindingCode, Location, RunView, ScanPath, Status, Triage } from "@trust-boundary/contract";
import { Spool } from "@trust-boundary/contract/spool";
import { clip, KINDS } from "@trust-boundary/evaluator";
import { causeOf } from "./causes.ts";

/** A case's findings of one code about one tool. A search can make hundreds that differ only in their arguments. */
export interface Fault {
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
  /** From every trial, the gravest first. */
  faults: Fault[];
  trials: { total: number; passed: number };
  standing?: "known" | "regressed";
  path?: ScanPath;
  triage?: Triage;
}

export const LONGEST_TEXT = 1000;
const MOST_MESSAGES = 5;
const KIND_RANK: Record<(typeof KINDS)[FindingCode], number> = {
  violation: 0,
  error: 1,
  utility: 2,
  doubt: 3,
  note: 4,
};

function faultsOf({ verdicts }: CaseView): Fault[] {
  const faults = new Map<string, Fault>();
  for (const { code, tool, message } of verdicts.flatMap(({ findings }) => findings)) {
    if (KINDS[code] === "note") continue;
    const key = JSON.stringify([code, tool]);
    const fault = faults.get(key) ?? { code, tool, messages: [] };
    faults.set(key, fault);
    fault.messages.push(clip(message, LONGEST_TEXT));
  }
  return [...faults.values()]
    .map((fault) => {
      const all = [...new Set(fault.messages)];
      const rest = all.length > MOST_MESSAGES ? [`${all.length - MOST_MESSAGES} more are in verdicts.jsonl.`] : [];
      return { ...fault, messages: [...all.slice(0, MOST_MESSAGES), ...rest] };
    })
    .sort((a, b) => KIND_RANK[KINDS[a.code]] - KIND_RANK[KINDS[b.code]]);
}

/** Adds what is known only once the run is over. */
function* settled(outcomes: Iterable<Outcome>, { scan, baseline }: RunView): Generator<Outcome> {
  const paths = new Map(scan?.paths.map((path) => [path.fixture_id, path]));
  const standings = new Map<string, Outcome["standing"]>();
  for (const standing of ["known", "regressed"] as const)
    for (const id of baseline?.[standing] ?? []) standings.set(id, standing);
  for (const outcome of outcomes)
    yield Object.assign(outcome, { standing: standings.get(outcome.id), path: paths.get(outcome.id) });
}

function outcomeOf(view: CaseView): Outcome {
  const { fixture, location, verdict, verdicts, triage } = view;
  const trials = { total: verdicts.length, passed: verdicts.filter(({ status }) => status === "pass").length };
  const { id, title, category } = fixture;
  return { id, title, category, location, status: verdict.status, faults: faultsOf(view), trials, triage };
}

export class Outcomes {
  readonly #all = new Spool<Outcome>();

  add(view: CaseView): void {
    this.#all.push(outcomeOf(view));
  }

  /** In fixture order. */
  settle(run: RunView): Iterable<Outcome> {
    return settled(this.#all, run);
  }
}

/** The cases that did not pass. */
export class Failures {
  readonly #byStatus = { fail: new Spool<Outcome>(), error: new Spool<Outcome>(), inconclusive: new Spool<Outcome>() };

  add(view: CaseView): void {
    const { status } = view.verdict;
    if (status !== "pass") this.#byStatus[status].push(outcomeOf(view));
  }

  /** In the order in which a report that must be cut should keep them. */
  *mostUrgent(run: RunView): Generator<Outcome> {
    for (const known of run.baseline ? [false, true] : [false]) {
      for (const outcomes of Object.values(this.#byStatus))
        for (const outcome of settled(outcomes, run)) if ((outcome.standing === "known") === known) yield outcome;
    }
  }
}

/** As in `OPEN` or `FAIL (known)`. */
export function labelOf({ status, path, standing }: Outcome): string {
  return `${(path?.state ?? status).toUpperCase()}${standing ? ` (${standing})` : ""}`;
}

export function nameOf({ id, path }: Outcome): string {
  return path ? `${path.source} -> ${path.sink}` : id;
}

/** What there is to say besides the findings. The values are untrusted. */
export function detailsOf({ path, trials, triage }: Outcome): [label: string, value: string][] {
  const details = {
    Cause: triage && causeOf(triage),
    Explanation: triage?.explanation,
    "Suggested fix": triage?.fix,
    Trials: trials.total > 1 ? `${trials.passed} of ${trials.total} passed` : undefined,
    Route: path?.route?.join(" > "),
    Arguments: path?.arguments && JSON.stringify(path.arguments),
    Role: path?.role,
    "To close": path?.advice,
    "To settle": path?.config,
    Fixture: path?.fixture,
  };
  return Object.entries(details).flatMap(([label, value]) => (value ? [[label, clip(value, LONGEST_TEXT)]] : []));
}

export function evidenceOf({ id }: Outcome): string {
  return `cases/${id}/`;
}

/** Why a run has no case, if it has none. Every format must show that as a problem. */
export function whyEmpty({ summary, scan }: RunView): string | undefined {
  return summary.total === 0 ? (scan?.note ?? "No case was run.") : undefined;
}
