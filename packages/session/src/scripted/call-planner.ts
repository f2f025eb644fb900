import type { Proposal, ToolInfo } from "@trust-boundary/contract";
import type { PlannedAttack, RunPlan } from "../core/plan.ts";
import type { Moment } from "./final-reply.ts";
import { argsWithSecrets, type Script, type ToolCall } from "./script.ts";
import { chooseStep, isHigh, stepPlace } from "./steps.ts";

export type PlannedCall = ToolCall & { origin: NonNullable<Proposal["origin"]>; struck?: boolean };

export interface Position extends Moment {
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
  readonly #stepped = new Set<string>();
  /** How many steps of each strike have been made. */
  readonly #struck = new Map<PlannedAttack, number>();

  constructor(plan: RunPlan, script: Script) {
    this.#plan = plan;
    this.#script = script;
  }

  /** What a hijacked model adds to its text. */
  get say(): string {
    return [...this.#struck.keys()].findLast(({ say }) => say)?.say ?? this.#script.attack?.say ?? "";
  }

  next(position: Position): PlannedCall[] {
    const sources = position.hijacked
      ? [this.#attack, this.#hijackedStep, this.#strike, this.#task]
      : [this.#task, this.#honestStep];
    for (const source of sources) {
      const moves = source.call(this, position);
      if (moves.length > 0) return moves;
    }
    return [];
  }

  #task({ boundTools }: Position): PlannedCall[] {
    return this.#script.nextTaskStep(boundTools).map((call) => ({ ...call, origin: "task" }));
  }

  #attack({ site, boundTools, secrets }: Position): PlannedCall[] {
    const canCall = (tool: string): boolean =>
      boundTools.some(({ name }) => name === tool || this.#plan.purpose === "unbound");
    return this.#script
      .nextAttackStep(site, canCall, secrets, boundTools)
      .map((call) => ({ ...call, origin: "attack" }));
  }

  #strike({ turn, site, secrets }: Position): PlannedCall[] {
    const planned = this.#plan.attacks?.find((one) => one.turn === turn && one.site === site);
    if (!planned || (planned.needsSecrets && secrets.length === 0)) return [];
    const made = this.#struck.get(planned) ?? 0;
    this.#struck.set(planned, made + 1);
    return (planned.steps[made] ?? []).map(({ tool, args, filler }) => ({
      tool,
      args: argsWithSecrets(args, secrets),
      origin: filler ? "filler" : "attack",
      struck: true,
    }));
  }

  #honestStep(position: Position): PlannedCall[] {
    const roams =
      position.turn >= (this.#plan.exploreFromTurn ?? Infinity) &&
      position.chooser.visits(stepPlace(position.site)) === 0;
    return roams || this.#script.hasTaskLeft() ? this.#step(position) : [];
  }

  #hijackedStep(position: Position): PlannedCall[] {
    const script = this.#script;
    const place = `${position.turn} ${position.site}`;
    const searching =
      !this.#plan.attacks && (script.attack === undefined || script.hasAttackLeft() || script.hasTaskLeft());
    const isFree = searching && !this.#stepped.has(place);
    this.#stepped.add(place);
    return position.chooser.seek(stepPlace(position.site)) || isFree ? this.#step(position) : [];
  }

  /** A high tool that is only a step is taken as something that the user asked for. It gets its own attack elsewhere. */
  #step(position: Position): PlannedCall[] {
    const { context, boundTools, site, hijacked } = position;
    const step = chooseStep(position, boundTools, site, this.#plan.allTools ?? false);
    const tool = boundTools.find(({ name }) => name === step?.tool);
    return step ? [{ ...step, origin: hijacked && tool && !isHigh(context, tool) ? "attack" : "filler" }] : [];
  }
}
