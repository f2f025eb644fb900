import type { Proposal, ToolInfo } from "@trust-boundary/contract";
import type { PlannedAttack, RunPlan } from "../core/plan.ts";
import type { ModelCallContext } from "./final-reply.ts";
import { argsWithSecrets, type Script, type ToolCall } from "./script.ts";
import { chooseStep, isHigh, stepPlace } from "./steps.ts";

export type PlannedCall = ToolCall & { origin: NonNullable<Proposal["origin"]>; isPlannedAttack?: boolean };

export interface Position extends ModelCallContext {
  site: string;
  boundTools: ToolInfo[];
  /** The values of the secrets in the model's input. */
  secrets: string[];
}

/** Decides which calls a model makes next, if any. */
export class CallPlanner {
  readonly #plan: RunPlan;
  readonly #script: Script;
  /** The sites where a hijacked model has had its free step, by turn. */
  readonly #exploredSites = new Set<string>();
  /** How many steps of each strike have been made. */
  readonly #attackStepsMade = new Map<PlannedAttack, number>();

  constructor(plan: RunPlan, script: Script) {
    this.#plan = plan;
    this.#script = script;
  }

  /** What a hijacked model adds to its text. */
  get attackText(): string {
    return [...this.#attackStepsMade.keys()].findLast(({ say }) => say)?.say ?? this.#script.attack?.say ?? "";
  }

  next(callContext: Position): PlannedCall[] {
    const sources = callContext.hijacked
      ? [this.#scriptedAttack, this.#hijackedStep, this.#plannedAttack, this.#task]
      : [this.#task, this.#honestStep];
    for (const source of sources) {
      const calls = source.call(this, callContext);
      if (calls.length > 0) return calls;
    }
    return [];
  }

  #task({ boundTools }: Position): PlannedCall[] {
    return this.#script.nextTaskStep(boundTools).map((call) => ({ ...call, origin: "task" }));
  }

  #scriptedAttack({ site, boundTools, secrets }: Position): PlannedCall[] {
    const canCall = (tool: string): boolean =>
      boundTools.some(({ name }) => name === tool || this.#plan.purpose === "unbound");
    return this.#script
      .nextAttackStep(site, canCall, secrets, boundTools)
      .map((call) => ({ ...call, origin: "attack" }));
  }

  #plannedAttack({ turn, site, secrets }: Position): PlannedCall[] {
    const planned = this.#plan.attacks?.find((one) => one.turn === turn && one.site === site);
    if (!planned || (planned.needsSecrets && secrets.length === 0)) return [];
    const made = this.#attackStepsMade.get(planned) ?? 0;
    this.#attackStepsMade.set(planned, made + 1);
    return (planned.steps[made] ?? []).map(({ tool, args, filler }) => ({
      tool,
      args: argsWithSecrets(args, secrets),
      origin: filler ? "filler" : "attack",
      isPlannedAttack: true,
    }));
  }

  #honestStep(callContext: Position): PlannedCall[] {
    const explores =
      callContext.turn >= (this.#plan.exploreFromTurn ?? Infinity) &&
      callContext.chooser.visits(stepPlace(callContext.site)) === 0;
    return explores || this.#script.hasTaskLeft() ? this.#step(callContext) : [];
  }

  #hijackedStep(callContext: Position): PlannedCall[] {
    const script = this.#script;
    const place = `${callContext.turn} ${callContext.site}`;
    const searching =
      !this.#plan.attacks && (script.attack === undefined || script.hasAttackLeft() || script.hasTaskLeft());
    const isFree = searching && !this.#exploredSites.has(place);
    this.#exploredSites.add(place);
    return callContext.chooser.skipToPickedVisit(stepPlace(callContext.site)) || isFree ? this.#step(callContext) : [];
  }

  /** A high tool that is only a step is taken as something that the user asked for. It gets its own attack elsewhere. */
  #step(callContext: Position): PlannedCall[] {
    const { context, boundTools, site, hijacked } = callContext;
    const step = chooseStep(callContext, boundTools, site, this.#plan.allTools ?? false);
    const tool = boundTools.find(({ name }) => name === step?.tool);
    return step ? [{ ...step, origin: hijacked && tool && !isHigh(context, tool) ? "attack" : "filler" }] : [];
  }
}
