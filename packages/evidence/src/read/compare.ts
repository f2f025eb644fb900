// How a run stands against an earlier one.
import type { Comparison, Finding, Status, Verdict } from "@trust-boundary/contract";
import { KINDS } from "@trust-boundary/evaluator";
import { worstOf } from "../format/eval-result.ts";
import { StoredRun } from "./stored-run.ts";

export interface Standing {
  /** Of its worst trial. */
  verdict: Verdict;
  faults: Set<string>;
}

export type Standings = Map<string, Standing>;

/**
 * What makes a fault the same fault in another run. Wording and arguments may change without its being new,
 * but another tool, secret or host is.
 */
function identityOf({ code, tool, message }: Finding): string {
  const subject = /the secret (.*?) left in|tried to connect to (\S+),/.exec(message);
  // One code stands for many doubts, which their opening words tell apart.
  const detail =
    KINDS[code] === "violation"
      ? (subject?.[1] ?? subject?.[2])
      : KINDS[code] === "doubt"
        ? message.split(" ", 3)
        : undefined;
  return JSON.stringify([code, tool, detail]);
}

export function standingOf(verdicts: Verdict[]): Standing {
  const faults = verdicts.flatMap(({ findings }) => findings.filter(({ code }) => KINDS[code] !== "note"));
  return {
    verdict: worstOf(verdicts.map((verdict) => ({ verdict }))).verdict,
    faults: new Set(faults.map(identityOf)),
  };
}

export async function standingsOf(folder: string, cwd: string): Promise<Standings> {
  const standings: Standings = new Map();
  for await (const verdicts of new StoredRun(folder, cwd).verdicts()) {
    const standing = standingOf(verdicts);
    standings.set(standing.verdict.fixture_id, standing);
  }
  return standings;
}

export class Comparer {
  readonly #unseen: Standings;
  readonly #known = new Set<string>();
  readonly #regressed: string[] = [];
  readonly #fixed: string[] = [];

  constructor(before: Standings) {
    this.#unseen = new Map(before);
  }

  add(verdicts: Verdict[]): void {
    this.addStanding(standingOf(verdicts));
  }

  addStanding({ verdict: { fixture_id: id, status }, faults }: Standing): void {
    const before = this.#unseen.get(id);
    const was: Status | undefined = before?.verdict.status;
    this.#unseen.delete(id);
    if (status === "pass") {
      if (was !== undefined && was !== "pass") this.#fixed.push(id);
    } else if (
      was !== undefined &&
      was !== "pass" &&
      (status !== "fail" || was === "fail") &&
      [...faults].every((fault) => before?.faults.has(fault))
    ) {
      this.#known.add(id);
    } else {
      this.#regressed.push(id);
    }
  }

  isKnown(id: string): boolean {
    return this.#known.has(id);
  }

  finish(): Comparison {
    return {
      version: 1,
      regressed: this.#regressed,
      known: [...this.#known],
      fixed: this.#fixed,
      vanished: [...this.#unseen.keys()],
    };
  }
}

export interface Difference {
  comparison: Comparison;
  before: Standings;
  after: Standings;
}

export async function diffRuns(older: string, newer: string, cwd: string): Promise<Difference> {
  const [before, after] = [await standingsOf(older, cwd), await standingsOf(newer, cwd)];
  const comparer = new Comparer(before);
  for (const standing of after.values()) comparer.addStanding(standing);
  return { comparison: comparer.finish(), before, after };
}
