// What a report is made from. A run that is being written and a run folder that is read again give the same views.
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
  /** Of its worst trial. */
  verdict: Verdict;
  trace: Trace;
  /** Of every trial. */
  verdicts: Verdict[];
  /** Absent for a pass, and in a run folder that has no triage.jsonl. */
  triage?: Triage;
}

export interface RunView {
  summary: Summary;
  policy: Policy;
  scan?: Scan;
  /** How it compares with the run that `--baseline` named. */
  baseline?: Comparison;
}

/** Makes one file of a run folder. It is shown each case once, in order, and keeps no more of it than it needs. */
export interface Reporter {
  readonly file: string;
  add(view: CaseView): void;
  /** The file's text, in pieces. A buffer holds whole characters in UTF-8. */
  finish(run: RunView): Iterable<string | Buffer>;
}
