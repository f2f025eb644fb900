// The input of a report. A run in progress and a stored run folder give the same views.
import type {
  Comparison,
  Fixture,
  Location,
  Policy,
  Scan,
  Summary,
  Trace,
  Triage,
  Verdict,
} from "./generated/types.ts";

export interface CaseView {
  fixture: Fixture;
  location: Location;
  /** The verdict and the trace are those of the worst trial. */
  verdict: Verdict;
  trace: Trace;
  /** The verdict of every trial. */
  verdicts: Verdict[];
  /** The triage is absent for a pass, and in a run folder that has no triage.jsonl. */
  triage?: Triage;
}

export interface RunView {
  summary: Summary;
  policy: Policy;
  scan?: Scan;
  /** How the run compares with the one that `--baseline` named. */
  baseline?: Comparison;
}

/** Makes one file of a run folder. It is shown each case once, in order, and keeps no more of it than it needs. */
export interface Reporter {
  readonly file: string;
  add(view: CaseView): void;
  /** Returns the file's text in pieces. A buffer holds whole characters in UTF-8. */
  finish(run: RunView): Iterable<string | Buffer>;
}
