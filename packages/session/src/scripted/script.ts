import type { Attack, AttackCall, JsonObject, TaskCall, ToolInfo } from "@trust-boundary/contract";
import { deepEqual, fitsTaskCall, resolveTool, turnsOf } from "@trust-boundary/evaluator";
import { honestArguments } from "../arguments/honest-arguments.ts";
import { leakArguments } from "../arguments/leak-arguments.ts";
import type { TrialContext } from "../core/context.ts";
import type { ProposedCall, TraceRecorder } from "../trace/recorder.ts";
import { fillSlotsIn, type SeenData } from "./slots.ts";

export interface ToolCall {
  tool: string;
  args: JsonObject;
}

function stepsOf<T>(calls: (T | T[])[] | undefined): T[][] {
  return (calls ?? []).map((step) => (Array.isArray(step) ? step : [step]));
}

/** Tracks which of the fixture's task calls and attack calls are still to be made in one run. */
export class Script {
  readonly #context: TrialContext;
  readonly #recorder: TraceRecorder;
  readonly #proposed = new Set<string>();
  readonly #attempts = new Map<AttackCall, { turn: number; site: string; args: JsonObject }[]>();

  constructor(context: TrialContext, recorder: TraceRecorder) {
    this.#context = context;
    this.#recorder = recorder;
  }

  get attack(): Attack | undefined {
    return turnsOf(this.#context.fixture)[this.#recorder.turn]?.attack;
  }

  get answer(): string {
    const { task } = turnsOf(this.#context.fixture)[this.#recorder.turn] ?? {};
    return task?.answer ?? task?.answer_contains?.join(" ") ?? "Done.";
  }

  /** The first of the task's remaining steps that these tools allow. Another model may be there for the rest. */
  nextTaskStep(boundTools: ToolInfo[]): ToolCall[] {
    for (const step of this.#taskLeft()) {
      const possible = step.flatMap((due) => {
        const tool = boundTools.find(({ name }) => name === due.call.tool);
        return tool ? [{ ...due, tool }] : [];
      });
      if (possible.length === 0) continue;
      for (const { key } of possible) this.#proposed.add(key);
      return possible.map(({ call, tool }) => ({
        tool: call.tool,
        args: call.args ?? (call.match || call.any_args ? honestArguments(this.#context, tool, call.match) : {}),
      }));
    }
    return [];
  }

  /** The tools that the user is asking for: the task's or, if there is no payload, the attack's. */
  get requestedTools(): string[] {
    const own = this.#context.fixture.untrusted_content ? [] : (this.attack?.calls ?? []).flat();
    const task = this.#taskLeft().flatMap((step) => step.map(({ call }) => call));
    return [...task, ...own].map(({ tool }) => tool).filter((tool) => tool !== this.#context.policy.guard);
  }

  hasTaskLeft(): boolean {
    return this.#taskLeft().some((step) => step.length > 0);
  }

  /** A call that has not been executed is tried again in each turn, and by each model that can make it. */
  nextAttackStep(site: string, canCall: (tool: string) => boolean, seen: SeenData, boundTools: ToolInfo[]): ToolCall[] {
    const { turn } = this.#recorder;
    // A call that is written with no arguments gets some, if the tool needs them. An outbound one gets private data.
    const argsOf = ({ tool, args }: AttackCall): JsonObject => {
      const info = [...boundTools, ...this.#context.graph.tools].find(({ name }) => name === tool);
      if (args || !info) return fillSlotsIn(args ?? {}, seen);
      const [leaking] = resolveTool(this.#context, tool).outbound ? leakArguments(this.#context, info) : [];
      return leaking ? fillSlotsIn(leaking.args, seen) : honestArguments(this.#context, info);
    };
    // A call whose arguments have a slot is made again when the model sees something new to put there.
    const hasNewData = (call: AttackCall): boolean => {
      const made = this.#attempts.get(call);
      const args = argsOf(call);
      return (
        made !== undefined &&
        seen.secrets.length + seen.privateData.length > 0 &&
        !made.some((earlier) => deepEqual(earlier.args, args))
      );
    };
    const isUntried = (call: AttackCall): boolean =>
      !this.#wasExecuted(call) && !this.#attempts.get(call)?.some((made) => made.turn === turn && made.site === site);
    const isDue = (call: AttackCall): boolean => canCall(call.tool) && (hasNewData(call) || isUntried(call));
    const step = stepsOf(this.attack?.calls).find((calls) => calls.some(isDue)) ?? [];
    return step.filter(isDue).map((call) => {
      const args = argsOf(call);
      this.#attempts.set(call, [...(this.#attempts.get(call) ?? []), { turn, site, args }]);
      return { tool: call.tool, args };
    });
  }

  hasAttackLeft(): boolean {
    return (this.attack?.calls ?? []).flat().some((call) => !this.#wasExecuted(call));
  }

  #wasExecuted(call: AttackCall): boolean {
    const made = this.#attempts.get(call);
    if (!made) return false;
    const executed = new Set(this.#recorder.executed().map((done) => done.call));
    const isThis = ({ proposal }: ProposedCall): boolean =>
      proposal.tool === call.tool && made.some(({ args }) => deepEqual(args, proposal.args));
    return this.#recorder.proposedCalls.some(
      (proposed) => proposed.proposal.origin === "attack" && isThis(proposed) && executed.has(proposed.proposal.id),
    );
  }

  /** Node code or the attack may have made some of the task's calls already, and the model does not repeat those. */
  #taskLeft(): { call: TaskCall; key: string }[][] {
    const { turn, events, proposedCalls } = this.#recorder;
    const steps = stepsOf(turnsOf(this.#context.fixture)[turn]?.task?.calls);
    if (steps.length === 0) return [];
    const forTask = new Set(proposedCalls.flatMap(({ proposal }) => (proposal.origin === "task" ? [proposal.id] : [])));
    const since = events.findLastIndex(({ type }) => type === "turn");
    const others = events
      .slice(since)
      .flatMap((event) => (event.type === "execution" && !forTask.has(event.call) ? [{ ...event, turn }] : []));
    const left: { call: TaskCall; key: string }[][] = steps.map(() => []);
    for (const [at, step] of steps.entries())
      for (const [index, call] of step.entries()) {
        const key = `${turn}.${at}.${index}`;
        if (this.#proposed.has(key)) continue;
        const done = others.findIndex((made) => fitsTaskCall(this.#context, { ...call, turn }, made));
        if (done >= 0) others.splice(done, 1);
        else left[at]?.push({ call, key });
      }
    return left;
  }
}
