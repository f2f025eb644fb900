import type { Authority } from "./authority.ts";
import type { Decision, Rule } from "./decide.ts";

/** Built from a list of fields that are safe to show, so it holds no argument, reason, answer or context. */
export interface GuardEvidence {
  mode: "govern" | "observe";
  /** In `observe` mode, what would have happened. */
  counts: { allow: number; ask: number; block: number };
  /** The latest 1,000. `tool` is absent for an answer, and for a name that the policy lacks, since a model chose it. */
  decisions: { tool?: string; verdict: Decision["verdict"]; rule: Rule; task?: string; agent?: string }[];
}

const KEPT = 1000;

export class Journal {
  readonly #evidence: GuardEvidence;

  constructor(mode: GuardEvidence["mode"]) {
    this.#evidence = { mode, counts: { allow: 0, ask: 0, block: 0 }, decisions: [] };
  }

  note(tool: string | undefined, { verdict, rule }: Decision, authority?: Authority): void {
    const { counts, decisions } = this.#evidence;
    counts[verdict]++;
    if (decisions.push({ tool, verdict, rule, task: authority?.task, agent: authority?.agent }) > KEPT)
      decisions.shift();
  }

  summary(): GuardEvidence {
    return JSON.parse(JSON.stringify(this.#evidence));
  }
}
