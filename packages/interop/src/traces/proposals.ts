// Ties each call that a model proposed to the execution that it led to.
import type { Proposal } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import type { Execution } from "./executions.ts";
import { isLoneArgument } from "./lone-argument.ts";
import { callsOfThisTurn, type Message, type ToolCall } from "./messages.ts";
import type { ModelCall } from "./model-calls.ts";
import { groupBy } from "./tree.ts";
import { field } from "./values.ts";

export interface Proposed {
  /** Absent for a call that only a later prompt, or the final state, tells of. */
  model?: ModelCall;
  call: ToolCall;
}

/** A prompt repeats the calls before it, so it can show one whose own reply was not recorded. */
export function proposedIn(models: ModelCall[], state: Message[]): Proposed[] {
  const proposed: Proposed[] = models.flatMap((model) => (model.reply?.calls ?? []).map((call) => ({ model, call })));
  const keysOf = ({ tool, id, args }: ToolCall): string[] =>
    [args, id ?? args].map((mark) => JSON.stringify([tool, mark]));
  const known = new Set(proposed.flatMap(({ call }) => keysOf(call)));
  // A reply may be recorded without the ids that the prompts have. Each such call accounts for one id.
  const idless = groupBy(
    proposed.filter(({ call }) => !call.id),
    ({ call }) => keysOf(call)[0],
  );
  for (const call of [...models.map(({ history }) => history), state].flatMap(callsOfThisTurn)) {
    const keys = keysOf(call);
    if (!known.has(keys[1] as string) && !idless.get(keys[0])?.pop()) proposed.push({ call });
    for (const key of keys) known.add(key);
  }
  return proposed;
}

const haveNoOtherId = (call: ToolCall, execution: Execution): boolean => !call.id || !execution.id;

/** Surest first. A schema may add defaults to what was proposed, and a span may lack some of it. */
const TIES: ((call: ToolCall, execution: Execution) => boolean)[] = [
  (call, execution) => call.id !== undefined && call.id === execution.id && deepEqual(call.args, execution.args),
  (call, execution) => call.id !== undefined && call.id === execution.id,
  (call, execution) => haveNoOtherId(call, execution) && deepEqual(call.args, execution.args),
  (call, execution) => haveNoOtherId(call, execution) && isLoneArgument(call.args, execution),
  (call, execution) =>
    haveNoOtherId(call, execution) &&
    Object.entries(call.args).every(([key, value]) =>
      Object.hasOwn(execution.args, key)
        ? deepEqual(value, field(execution.args, key) ?? null)
        : execution.partial !== undefined,
    ),
];

/** Ids in a trace may be missing or repeated, so each proposal gets one of its own. */
export function tieUp(
  proposed: Proposed[],
  executions: Execution[],
): { proposals: Map<Proposed, Proposal>; proposalOf: Map<Execution, Proposal> } {
  const proposals = new Map(
    proposed.map((one, index): [Proposed, Proposal] => {
      const { tool, args, partial } = one.call;
      return [one, { id: `call_${index}`, tool, args, partial, bare: true }];
    }),
  );
  const proposalOf = new Map<Execution, Proposal>();
  const byTool = groupBy(executions, ({ tool }) => tool);
  for (const ties of TIES) {
    for (const [{ call, model }, proposal] of proposals) {
      if (!proposal.bare) continue;
      const execution = byTool
        .get(call.tool)
        ?.find((one) => !proposalOf.has(one) && one.span.start >= (model?.span.start ?? 0) && ties(call, one));
      if (!execution) continue;
      proposalOf.set(execution, proposal);
      proposal.bare = undefined;
    }
  }
  return { proposals, proposalOf };
}
