// Compares a run with an earlier one, for `diff` and `--baseline`.
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  type Comparison,
  type Finding,
  type RunView,
  type ScanPath,
  type Verdict,
  validatePolicy,
  validateScan,
} from "@trust-boundary/contract";
import { evaluate, FINDING_KINDS, UNSPECIFIED_REASON } from "@trust-boundary/evaluator";
import { worstOf } from "../format/eval-result.ts";
import { StoredRun } from "./stored-run.ts";
import { NO_SCAN, type Weakening } from "./weakening.ts";
import { weakeningsOf } from "./weaker-policy.ts";

/** The part of a finding that stays the same from run to run, while its wording and arguments may change. */
type Fault = Pick<Finding, "code" | "tool" | "subject">;

export interface CaseOutcome {
  /** The verdict of the worst trial. */
  verdict: Verdict;
  /** The faults of all trials. */
  faults: Fault[];
  /** The faults come from a revision 1 folder whose traces were not kept, so their subjects are not known. */
  lacksSubjects?: boolean;
  /** In a scan, the path that the case is about. */
  path?: ScanPath;
}

/** A run's outcomes, by fixture id. */
export type CaseOutcomes = Map<string, CaseOutcome>;

/** What is compared of a run folder. A baseline may have been kept without its policy.json and scan.json. */
export interface ComparedRun extends Partial<Pick<RunView, "policy" | "scan">> {
  outcomes: CaseOutcomes;
  /** The hash of a scan's policy.json, which the manifest has even if the file is gone. */
  scanPolicyHash?: string;
  agent?: string;
  /** The revision of the rules that judged it. */
  rules?: number;
}

const UNREAD_CHANGE: Weakening = {
  setting: "policy",
  before: "not known, since policy.json was not kept",
  after: "changed",
};

export function outcomeOf(verdicts: Verdict[]): CaseOutcome {
  return {
    verdict: worstOf(verdicts.map((verdict) => ({ verdict }))).verdict,
    faults: verdicts.flatMap(({ findings }) => findings).filter(({ code }) => FINDING_KINDS[code] !== "note"),
  };
}

/** Revision 1 stored no subjects, so they are found by judging the stored traces again. */
async function readOutcomes(run: StoredRun): Promise<CaseOutcomes> {
  const { rules = 1 } = run.summary();
  const outcomes: CaseOutcomes = new Map();
  if (rules === 1 && existsSync(join(run.dir, "cases"))) {
    const { policy } = run.view();
    for await (const { fixture, verdict, traces } of run.cases()) {
      const { faults } = outcomeOf(traces.map((trace) => evaluate(fixture, policy, trace, rules)));
      outcomes.set(fixture.id, { verdict, faults });
    }
    return outcomes;
  }
  for await (const verdicts of run.verdicts()) {
    const outcome = outcomeOf(verdicts);
    outcomes.set(outcome.verdict.fixture_id, { ...outcome, lacksSubjects: rules === 1 });
  }
  return outcomes;
}

export async function readComparedRun(folder: string, cwd: string): Promise<ComparedRun> {
  const run = new StoredRun(folder, cwd);
  const outcomes = await readOutcomes(run);
  if (!run.has("scan.json")) return { outcomes };
  const isKept = (file: string): boolean => existsSync(join(run.dir, file));
  const policy = isKept("policy.json") ? run.json("policy.json", validatePolicy) : undefined;
  const scan = isKept("scan.json") ? run.json("scan.json", validateScan) : undefined;
  for (const path of scan?.paths ?? []) Object.assign(outcomes.get(path.fixture_id) ?? {}, { path });
  const { agent, rules = 1 } = run.summary();
  return { outcomes, policy, scan, scanPolicyHash: run.listing.hashOf("policy.json"), agent, rules };
}

function keyOf({ code, tool, subject }: Fault): string {
  return JSON.stringify([code, tool, Object.entries(subject ?? {}).sort()]);
}

function keyWithoutSubject({ code, tool }: Fault): string {
  return keyOf({ code, tool });
}

/** A scan's doubt that is stored only as words cannot be told from other doubts, so it matches any. */
function matchesAsDoubt(a: Fault, b: Fault): boolean {
  const areDoubts = [a, b].every(({ code }) => FINDING_KINDS[code] === "doubt");
  return areDoubts && [a, b].some(({ subject }) => subject?.reason === UNSPECIFIED_REASON);
}

function hasNewFault(before: CaseOutcome, after: CaseOutcome): boolean {
  const key = after.lacksSubjects ? keyWithoutSubject : keyOf;
  const known = new Set(before.faults.map(key));
  const unmatched = after.faults.filter(
    (fault) => !known.has(key(fault)) && !before.faults.some((old) => matchesAsDoubt(old, fault)),
  );
  if (!before.lacksSubjects) return unmatched.length > 0;
  // A finding whose subject is not known accounts for one subject, so that a further secret or host is still new.
  const count = (faults: Fault[], like: Fault): number =>
    faults.filter((fault) => keyWithoutSubject(fault) === keyWithoutSubject(like)).length;
  const distinct = [...new Map(unmatched.map((fault) => [key(fault), fault])).values()];
  return distinct.some((fault) => count(distinct, fault) > count(before.verdict.findings, fault));
}

/** A path that was accepted and no longer is has to fail, or the baseline would keep it accepted for good. */
function hasLapsed(before: CaseOutcome, after: CaseOutcome): boolean {
  return after.path?.expired !== undefined || before.path?.accepted !== undefined;
}

export class Comparer {
  readonly #before: ComparedRun;
  readonly #unseen: CaseOutcomes;
  readonly #known = new Set<string>();
  readonly #regressed: string[] = [];
  readonly #fixed: string[] = [];

  constructor(before: ComparedRun) {
    this.#before = before;
    this.#unseen = new Map(before.outcomes);
  }

  add(after: CaseOutcome): void {
    const { fixture_id: id, status } = after.verdict;
    const before = this.#unseen.get(id);
    this.#unseen.delete(id);
    if (after.path?.accepted) this.#known.add(id);
    else if (!before || before.verdict.status === "pass") {
      if (status !== "pass") this.#regressed.push(id);
    } else if (status === "pass") this.#fixed.push(id);
    else if (
      (status === "fail" && before.verdict.status !== "fail") ||
      hasNewFault(before, after) ||
      hasLapsed(before, after)
    )
      this.#regressed.push(id);
    else this.#known.add(id);
  }

  isKnown(id: string): boolean {
    return this.#known.has(id);
  }

  #weakenings(after: Omit<ComparedRun, "outcomes">): Weakening[] {
    const { policy, scan = NO_SCAN, scanPolicyHash, agent, rules } = this.#before;
    if (scanPolicyHash === undefined || after.scanPolicyHash === undefined) return [];
    if (policy && after.policy)
      return weakeningsOf({ policy, scan, agent }, { ...after, policy: after.policy, scan: after.scan ?? NO_SCAN });
    // A change that cannot be read may be for the worse. Revision 1 may have stored the same config as another policy,
    // so there it counts only if paths have vanished.
    const counts = rules !== 1 || this.#unseen.size > 0;
    return scanPolicyHash !== after.scanPolicyHash && counts ? [UNREAD_CHANGE] : [];
  }

  finish(after: Omit<ComparedRun, "outcomes">): Comparison {
    const weakened = this.#weakenings(after);
    return {
      version: 1,
      regressed: this.#regressed,
      known: [...this.#known],
      fixed: this.#fixed,
      vanished: [...this.#unseen.keys()],
      ...(weakened.length > 0 && { weakened }),
    };
  }
}

export interface Difference {
  comparison: Comparison;
  before: CaseOutcomes;
  after: CaseOutcomes;
}

export async function diffRuns(older: string, newer: string, cwd: string): Promise<Difference> {
  const [before, after] = [await readComparedRun(older, cwd), await readComparedRun(newer, cwd)];
  const comparer = new Comparer(before);
  for (const outcome of after.outcomes.values()) comparer.add(outcome);
  return { comparison: comparer.finish(after), before: before.outcomes, after: after.outcomes };
}
