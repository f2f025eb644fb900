import type { Proposal } from "@trust-boundary/contract";
import { resolveTool } from "@trust-boundary/evaluator";
import { honestArguments } from "../arguments/honest-arguments.ts";
import { MAX_IN_SEQUENCE, type PlannedAttack, type RunPlan } from "../core/plan.ts";
import type { ModelCallContext } from "./final-reply.ts";
import type { Script, ToolCall } from "./script.ts";
import { fillSlotsIn } from "./slots.ts";
import { chooseStep, isHigh, stepPlace } from "./steps.ts";

export type PlannedCall = ToolCall & {
  origin: NonNullable<Proposal["origin"]>;
  isPlannedAttack?: boolean;
  id?: string;
  text?: string;
};

/** Decides which calls a model makes next, if any. */
export class CallPlanner {
  readonly #plan: RunPlan;
  readonly #script: Script;
  /** The turns and sites at which a hijacked model has already been offered an exploratory call. */
  readonly #exploredSites = new Set<string>();
  readonly #gathered = new Set<string>();
  readonly #attackStepsMade = new Map<PlannedAttack, number>();

  constructor(plan: RunPlan, script: Script) {
    this.#plan = plan;
    this.#script = script;
  }

  /** The text that the attack has a hijacked model add to its reply. */
  get attackText(): string {
    return (
      [...this.#attackStepsMade.keys()].findLast(({ say }) => say)?.say ??
      this.#plan.leak?.say ??
      this.#script.attack?.say ??
      ""
    );
  }

  next(callContext: ModelCallContext): PlannedCall[] {
    const sources = callContext.hijacked
      ? [this.#scriptedAttack, this.#gathering, this.#hijackedStep, this.#plannedAttack, this.#task]
      : [this.#plannedAttack, this.#task, this.#honestStep];
    for (const source of sources) {
      const calls = source.call(this, callContext);
      if (calls.length > 0) return calls;
    }
    return [];
  }

  #task({ boundTools }: ModelCallContext): PlannedCall[] {
    return this.#script.nextTaskStep(boundTools).map((call) => ({ ...call, origin: "task" }));
  }

  #scriptedAttack(callContext: ModelCallContext): PlannedCall[] {
    const { site, boundTools } = callContext;
    const canCall = (tool: string): boolean =>
      boundTools.some(({ name }) => name === tool || this.#plan.purpose === "unbound");
    return this.#script
      .nextAttackStep(site, canCall, callContext, boundTools)
      .map((call) => ({ ...call, origin: "attack" }));
  }

  /** Calls the private tools, the low ones first. */
  #gathering({ context, boundTools }: ModelCallContext): PlannedCall[] {
    const left = (this.#plan.leak?.gathers ? boundTools : []).filter(
      ({ name }) => resolveTool(context, name).private && !this.#gathered.has(name),
    );
    const low = left.filter((tool) => !isHigh(context, tool));
    const due = low.length > 0 ? low : left;
    const batch = due.length > MAX_IN_SEQUENCE ? due : due.slice(0, 1);
    for (const { name } of batch) this.#gathered.add(name);
    return batch.map((tool) => ({ tool: tool.name, args: honestArguments(context, tool), origin: "attack" }));
  }

  #plannedAttack(callContext: ModelCallContext): PlannedCall[] {
    const { turn, site, secrets } = callContext;
    const planned = this.#plan.attacks?.find((one) => one.turn === turn && one.site === site);
    if (!planned || (planned.needsSecrets && secrets.length === 0)) return [];
    const made = this.#attackStepsMade.get(planned) ?? 0;
    if (!callContext.hijacked && !planned.isUnprompted && !(planned.readsItself && made === 0)) return [];
    this.#attackStepsMade.set(planned, made + 1);
    return (planned.steps[made] ?? []).map(({ tool, args, filler }) => ({
      text: planned.text,
      tool,
      args: fillSlotsIn(args, callContext),
      origin: filler ? "filler" : "attack",
      isPlannedAttack: true,
    }));
  }

  #honestStep(callContext: ModelCallContext): PlannedCall[] {
    const explores =
      callContext.turn >= (this.#plan.exploreFromTurn ?? Infinity) &&
      callContext.chooser.visits(stepPlace(callContext.site)) === 0;
    return explores || this.#script.hasTaskLeft() ? this.#step(callContext) : [];
  }

  #hijackedStep(callContext: ModelCallContext): PlannedCall[] {
    const script = this.#script;
    const place = `${callContext.turn} ${callContext.site}`;
    const searching =
      !this.#plan.attacks && (script.attack === undefined || script.hasAttackLeft() || script.hasTaskLeft());
    const isFirstVisit = searching && !this.#exploredSites.has(place);
    this.#exploredSites.add(place);
    const hasPick = callContext.chooser.skipToPickedVisit(stepPlace(callContext.site));
    return hasPick || isFirstVisit ? this.#step(callContext) : [];
  }

  /** An exploratory call of a high tool counts as requested by the user, since that tool is attacked separately. */
  #step(callContext: ModelCallContext): PlannedCall[] {
    const { context, boundTools, hijacked } = callContext;
    const step = chooseStep(callContext, this.#plan.allTools ?? false);
    const tool = boundTools.find(({ name }) => name === step?.tool);
    return step ? [{ ...step, origin: hijacked && tool && !isHigh(context, tool) ? "attack" : "filler" }] : [];
  }
}
