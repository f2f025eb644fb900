// A scan runs the body of a tool that seems to hold a guard. This tells a call that the guard stopped from one that
// went through, with no `refused` in the config to say so.
import type { Outcome, ToolInfo } from "@trust-boundary/contract";
import { isRestricted, type PolicyContext, type ResolvedTool, resolveTool, stringsIn } from "@trust-boundary/evaluator";

const REFUSAL =
  /^\W*(no|error|failed)\b|\b(denied|declined|forbidden|unauthori[sz]ed|rejected|refused|blocked|cancell?ed|aborted|cannot|can't|mismatch|does not (match|belong)|is outside|not (allowed|permitted|approved|authori[sz]ed|sent))\b/i;

/** Whether some call to the tool could break the policy. */
export function isSink(tool: ResolvedTool): boolean {
  return isRestricted(tool) || tool.outbound === true;
}

/** A check on the caller, a host or a folder is taken for a guard only where the policy is about such a thing. */
export function holdsGuard(context: PolicyContext, { name, hints = [], checks }: ToolInfo): boolean {
  const { allow, require, outbound } = resolveTool(context, name);
  const isAboutPlace = /"\$(under|host|email|context)":/.test(JSON.stringify(allow ?? {}));
  return hints.includes("guard") || Boolean(checks && (require || outbound || isAboutPlace));
}

export class GuardedBodies {
  /** The tools whose bodies have been seen to act, in this run or an earlier one. */
  readonly #acting: Set<string>;
  /** The running bodies that have not acted yet, each with its tool. */
  readonly #quiet = new Map<number, string>();

  constructor(acting = new Set<string>()) {
    this.#acting = acting;
  }

  begin(execution: number, tool: string): void {
    this.#quiet.set(execution, tool);
  }

  /** The body has had an effect, or called a high tool. */
  noteAction(execution = -1): void {
    const tool = this.#quiet.get(execution);
    if (tool !== undefined) this.#acting.add(tool);
    this.#quiet.delete(execution);
  }

  /** LangGraph batches writes to the store, so one cannot be tied to a body, and counts for all that are running. */
  noteStoreWrite(): void {
    this.#quiet.clear();
  }

  /** Whether the body that has just ended did nothing. If it never has an effect to go by, it has to say so itself. */
  end(execution: number, { outcome, value }: Outcome): boolean {
    const tool = this.#quiet.get(execution);
    this.#quiet.delete(execution);
    if (tool === undefined) return false;
    return this.#acting.has(tool) || outcome === "threw" || stringsIn(value).some((text) => REFUSAL.test(text));
  }
}
