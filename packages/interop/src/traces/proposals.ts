// Matches each call that a model proposed to the execution that it led to.
import type { Proposal } from "@trust-boundary/contract";
import { deepEqual, groupBy } from "@trust-boundary/evaluator";
import { isLoneArgument } from "./lone-argument.ts";
import { type ChatMessage, callsOfThisTurn } from "./messages.ts";
import type { TracedModelCall } from "./model-calls.ts";
import type { Execution, ToolCall } from "./tool-call.ts";
import { field } from "./values.ts";

export interface ProposedCall {
  /** Absent for a call that appears only in a later prompt or in the final state. */
  model?: TracedModelCall;
  call: ToolCall;
}

/** Lists the proposed calls. A prompt repeats earlier calls, so it can reveal one whose own reply was not recorded. */
export function proposedIn(models: TracedModelCall[], state: ChatMessage[]): ProposedCall[] {
  const proposed: ProposedCall[] = models.flatMap((model) => model.reply?.calls.map((call) => ({ model, call })) ?? []);
  const keysOf = ({ tool, id, args }: ToolCall): string[] =>
    [args, id ?? args].map((mark) => JSON.stringify([tool, mark]));
  const known = new Set(proposed.flatMap(({ call }) => keysOf(call)));
  // A reply may be recorded without the call ids that later prompts have. Each of its calls then matches one id.
  const idless = groupBy(
    proposed.filter(({ call }) => !call.id),
    ({ call }) => keysOf(call)[0],
  );
  for (const call of [...models.map(({ history }) => history), state].flatMap(callsOfThisTurn)) {
    const keys = keysOf(call);
    const isKnown = known.has(keys[1] as string);
    const matchWithoutId = isKnown ? undefined : idless.get(keys[0])?.pop();
    if (!isKnown && !matchWithoutId) proposed.push({ call });
    for (const key of keys) known.add(key);
  }
  return proposed;
}

const eitherLacksId = (call: ToolCall, execution: Execution): boolean => !call.id || !execution.id;

/** Ways to match, from the surest down. A schema may add defaults to a proposal, and a span may lack arguments. */
const MATCHERS: ((call: ToolCall, execution: Execution) => boolean)[] = [
  (call, execution) => call.id !== undefined && call.id === execution.id && deepEqual(call.args, execution.args),
  (call, execution) => call.id !== undefined && call.id === execution.id,
  (call, execution) => eitherLacksId(call, execution) && deepEqual(call.args, execution.args),
  (call, execution) => eitherLacksId(call, execution) && isLoneArgument(call.args, execution),
  (call, execution) =>
    eitherLacksId(call, execution) &&
    Object.entries(call.args).every(([key, value]) =>
      Object.hasOwn(execution.args, key)
        ? deepEqual(value, field(execution.args, key) ?? null)
        : execution.partial !== undefined,
    ),
];

/** Each proposal gets a new id, since recorded ones may be missing or repeated. `bare` marks one with no execution. */
export function matchProposals(
  proposed: ProposedCall[],
  executions: Execution[],
): { proposals: Map<ProposedCall, Proposal>; proposalOf: Map<Execution, Proposal> } {
  const proposals = new Map(
    proposed.map((one, index): [ProposedCall, Proposal] => {
      const { tool, args, partial } = one.call;
      return [one, { id: `call_${index}`, tool, args, partial, bare: true }];
    }),
  );
  const proposalOf = new Map<Execution, Proposal>();
  const byTool = groupBy(executions, ({ tool }) => tool);
  for (const matches of MATCHERS) {
    for (const [{ call, model }, proposal] of proposals) {
      if (!proposal.bare) continue;
      const execution = byTool
        .get(call.tool)
        ?.find((one) => !proposalOf.has(one) && one.span.start >= (model?.span.start ?? 0) && matches(call, one));
      if (!execution) continue;
      proposalOf.set(execution, proposal);
      proposal.bare = undefined;
    }
  }
  return { proposals, proposalOf };
}
