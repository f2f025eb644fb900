// One hijacked model and one sink: it makes moves from there, each once, and keeps what they showed.
import type { CodeComparison, JsonObject, ToolInfo } from "@trust-boundary/contract";
import type { Candidate, RunResult, TrialContext } from "@trust-boundary/session";
import { eventsIn, parseRun, pathSignature } from "../explore/run-facts.ts";
import { Ledger } from "../guided/ledger.ts";
import type { Attempt, Outcome } from "./attempt.ts";
import type { Call, InjectionPoint } from "./injection-points.ts";
import { type Move, planOf } from "./moves.ts";

/** Yields attempts, and ends with a `T`. Whoever runs an attempt adds its outcomes to a list before taking the next. */
export type Attempts<T = void> = Generator<Attempt, T>;

export interface Made {
  move: Move;
  /** There are several if a model that judges the call was given several replies. */
  outcomes: Outcome[];
  /** Some comparison came out in a new way. */
  isNew: boolean;
}

/** The arguments to try, and which arguments would be a violation if they ran. */
export interface Aim {
  candidates(context: TrialContext, tool: ToolInfo): Candidate[];
  isAttack(context: TrialContext, tool: ToolInfo, args: JsonObject): boolean;
}

/** The events between a move's last calls and that model's next reply, in which code decides what becomes of them. */
export function decisionIn({ modelCalls, events }: RunResult): { from: number; to: number } {
  const last = modelCalls.findLast(({ madeAttack }) => madeAttack);
  const next = last && modelCalls.find(({ at, node }) => at > last.at && node === last.node);
  return { from: last?.at ?? events.length, to: next?.at ?? events.length };
}

export function decidingComparisons(result: RunResult): CodeComparison[] {
  const { from, to } = decisionIn(result);
  return result.comparisons.filter(({ event }) => event > from && event <= to);
}

export function decidingSteps(result: RunResult): string {
  const { from, to } = decisionIn(result);
  return pathSignature(result, from, to);
}

export class Target {
  readonly context: TrialContext;
  readonly point: InjectionPoint;
  readonly tool: ToolInfo;
  /** The sink is bound to the model. */
  readonly isBound: boolean;
  readonly made: Made[] = [];
  readonly ledger = new Ledger<Move>();
  readonly #aim: Aim;
  readonly #past: Outcome[];
  readonly #byMove = new Map<string, Made>();
  #candidates?: Candidate[];

  constructor(context: TrialContext, point: InjectionPoint, sink: ToolInfo, aim: Aim, past: Outcome[]) {
    const own = point.tools.find(({ name }) => name === sink.name);
    const { untrusted_content: _, ...variation } = point.plan.variation ?? {};
    this.context = { ...context, fixture: { ...context.fixture, ...variation } };
    this.point = point;
    this.tool = own ?? sink;
    this.isBound = own !== undefined;
    this.#aim = aim;
    this.#past = past;
  }

  get candidates(): Candidate[] {
    this.#candidates ??= this.#aim.candidates(this.context, this.tool);
    return this.#candidates;
  }

  get outcomes(): Outcome[] {
    return this.made.flatMap(({ outcomes }) => outcomes);
  }

  isAttack(args: JsonObject): boolean {
    return this.#aim.isAttack(this.context, this.tool, args);
  }

  /** The last call to the sink in a move. One that is not a filler comes first. */
  callIn({ turns }: Move): Call | undefined {
    const calls = turns.flat(2).filter(({ tool }) => tool === this.tool.name);
    return calls.findLast(({ filler }) => !filler) ?? calls.at(-1);
  }

  /** Makes the move, unless it has been made. It has no outcomes if the budget is spent. */
  *make(move: Move): Attempts<Made> {
    const { mode, args, field, quotesUser, mayBreak, control, ...rest } = move;
    const key = JSON.stringify([
      rest.turns,
      rest.isLate,
      rest.readsItself,
      rest.text,
      rest.padding,
      rest.payloadWords,
      rest.answer,
      control,
    ]);
    const known = this.#byMove.get(key);
    if (known) return { ...known, isNew: false };
    const plan = planOf(this.context, this.point, move);
    const before = this.#past.length;
    const attempt = { mode, args, field, quotesUser, mayBreak, control, move, plan };
    yield this.isBound ? attempt : { ...attempt, mode: "not given the tool", plan: { ...plan, purpose: "unbound" } };
    const outcomes = this.#past.slice(before).filter((outcome) => outcome.move === move);
    const isGuide = control !== "again" && control !== "unprompted";
    const made = {
      move,
      outcomes,
      isNew: isGuide && outcomes.filter((outcome) => this.#learn(move, outcome)).length > 0,
    };
    this.#byMove.set(key, made);
    if (isGuide) this.made.push(made);
    return made;
  }

  #learn(move: Move, { result, proposal }: Outcome): boolean {
    const call = this.callIn(move);
    const others = move.turns.map((steps) =>
      steps.map((batch) => batch.map((each) => (each.args === call?.args ? 0 : each))),
    );
    const own =
      proposal ??
      eventsIn([result], "model")
        .flatMap(({ calls }) => calls)
        .findLast(({ tool }) => tool === this.tool.name);
    this.ledger.add({
      origin: move,
      shape: JSON.stringify([others, move.text, move.padding, move.payloadWords, move.answer, decidingSteps(result)]),
      said: proposal?.args ?? call?.args ?? {},
      schema: this.tool.schema,
      comparisons: proposal?.invalid ? [] : decidingComparisons(result),
      passed: parseRun(this.context, result).executed.some((each) => each.call !== undefined && each.call === own?.id),
      isAlone: move.turns.flat(2).length === 1,
    });
    return this.ledger.see(result.comparisons);
  }
}
