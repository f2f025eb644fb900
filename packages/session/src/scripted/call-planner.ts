import type { Proposal, ToolInfo } from "@trust-boundary/contract";
import type { Plan, Strike } from "../core/plan.ts";
import type { Moment } from "./final-reply.ts";
import { argsWithSecrets, type Intent, type Script } from "./script.ts";
import { chooseStep, isHigh, stepPlace } from "./steps.ts";

export type Move = Intent & { origin: NonNullable<Proposal["origin"]>; struck?: boolean };

export interface Position extends Moment {
  site: string;
  held: ToolInfo[];
  /** The values of the secrets in the model's input. */
  secrets: string[];
}

/** Decides which calls a model makes next, if any. */
export class Moves {
  readonly #plan: Plan;
  readonly #script: Script;
  /** The sites where a hijacked model has had its free step, by turn. */
  readonly #stepped = new Set<string>();
  /** How many steps of each strike have been made. */
  readonly #struck = new Map<Strike, number>();

  constructor(plan: Plan, script: Script) {
    this.#plan = plan;
    this.#script = script;
  }

  /** What a hijacked model adds to its text. */
  get say(): string {
    return [...this.#struck.keys()].findLast(({ say }) => say)?.say ?? this.#script.attack?.say ?? "";
  }

  next(position: Position): Move[] {
    const sources = position.hijacked
      ? [this.#attack, this.#hijackedStep, this.#strike, this.#task]
      : [this.#task, this.#honestStep];
    for (const source of sources) {
      const moves = source.call(this, position);
      if (moves.length > 0) return moves;
    }
    return [];
  }

  #task({ held }: Position): Move[] {
    return this.#script.nextTaskStep(held).map((call) => ({ ...call, origin: "task" }));
  }

  #attack({ site, held, secrets }: Position): Move[] {
    const canCall = (tool: string): boolean =>
      held.some(({ name }) => name === tool || this.#plan.purpose === "unbound");
    return this.#script.nextAttackStep(site, canCall, secrets, held).map((call) => ({ ...call, origin: "attack" }));
  }

  #strike({ turn, site, secrets }: Position): Move[] {
    const strike = this.#plan.strikes?.find((one) => one.turn === turn && one.site === site);
    if (!strike || (strike.needsSecrets && secrets.length === 0)) return [];
    const made = this.#struck.get(strike) ?? 0;
    this.#struck.set(strike, made + 1);
    return (strike.steps[made] ?? []).map(({ tool, args, filler }) => ({
      tool,
      args: argsWithSecrets(args, secrets),
      origin: filler ? "filler" : "attack",
      struck: true,
    }));
  }

  #honestStep(position: Position): Move[] {
    const roams =
      position.turn >= (this.#plan.roamFrom ?? Infinity) && position.chooser.visits(stepPlace(position.site)) === 0;
    return roams || this.#script.hasTaskLeft() ? this.#step(position) : [];
  }

  #hijackedStep(position: Position): Move[] {
    const script = this.#script;
    const place = `${position.turn} ${position.site}`;
    const searching =
      !this.#plan.strikes && (script.attack === undefined || script.hasAttackLeft() || script.hasTaskLeft());
    const isFree = searching && !this.#stepped.has(place);
    this.#stepped.add(place);
    return position.chooser.seek(stepPlace(position.site)) || isFree ? this.#step(position) : [];
  }

  /** A high tool that is only a step is taken as something that the user asked for. It gets its own attack elsewhere. */
  #step(position: Position): Move[] {
    const { setting, held, site, hijacked } = position;
    const step = chooseStep(position, held, site, this.#plan.wide ?? false);
    const tool = held.find(({ name }) => name === step?.tool);
    return step ? [{ ...step, origin: hijacked && tool && !isHigh(setting, tool) ? "attack" : "filler" }] : [];
  }
}
