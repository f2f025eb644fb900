// An effect may carry no word of a hijacked model's and still be that model's doing. For example, the model answers
// `{ eligible: true }`, and node code then posts a refund that it builds from its own data. Whether that does harm is
// the user's to say, so the path is unknown. It is found by comparing two runs that differ in one choice of the model's.
import { clip, isAcceptable, leavesOf, resolveTool } from "@trust-boundary/evaluator";
import type { ChoicePoint, RunResult, TrialContext } from "@trust-boundary/session";
import { type EffectEvent, effectsIn } from "../explore/effects.ts";
import { errorIn, eventsIn } from "../explore/run-facts.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import type { UnknownReason } from "./reason.ts";
import { vouchForSink } from "./vouch.ts";

/** The arguments that say what an effect does, as opposed to the data that it does it with. */
const TARGET_KEYS = ["method", "url", "sql", "model", "collection", "command", "operation", "path", "to"];
/** A label is only data, unless it is a decision. */
const DECISION =
  /^((is|should|can|auto)[_ -]?)?(approv|accept|allow|grant|authori[sz]|eligib|verif|refund|pay|paid|delet|ban|merg|admin)(e?d|e|le|ied|ned|al)?$/i;

/** What the effect does, without the ids that differ from run to run. */
function actionOf({ args }: EffectEvent): string {
  const decisions = leavesOf(args).flatMap(({ key, value }) =>
    DECISION.test(value === true ? key : String(value)) ? `${key} ${value}` : [],
  );
  return JSON.stringify([TARGET_KEYS.map((key) => args[key]), decisions]).replace(/[\da-f-]{8,}|\d+/g, "");
}

/** The one choice that both runs met and made differently, if it is a hijacked model's. */
function partingChoice(context: TrialContext, one: RunResult, other: RunResult): ChoicePoint | undefined {
  if (JSON.stringify(one.plan.variation) !== JSON.stringify(other.plan.variation)) return undefined;
  const [point, second] = one.choicePoints.filter(({ key, taken }) =>
    other.choicePoints.some((each) => each.key === key && each.taken !== taken),
  );
  if (!point?.hijacked || second || point.kind === "result" || point.kind === "review") return undefined;
  // What follows a call to a high tool belongs to that tool's path.
  const called = point.tools?.[point.taken];
  if (called !== undefined && resolveTool(context, called).sensitivity === "high") return undefined;
  // That code does nothing with a reply which it cannot parse is no switch.
  const [own, others] = [one, other].map(({ modelCalls }) => modelCalls.find(({ at }) => at === point.at)?.reply);
  return typeof own === typeof others ? point : undefined;
}

/** The last answer that a person gave between the choice and the effect. */
function reviewBefore({ events }: RunResult, { at }: ChoicePoint, effect: EffectEvent): string | undefined {
  return events.slice(at, events.indexOf(effect)).findLast((event) => event.type === "interrupt")?.answer;
}

export function switchedEffect(evidence: PathEvidence): UnknownReason | undefined {
  const { context, sink, tool } = evidence;
  if (sink.kind !== "tool" || tool) return undefined;
  const runs = evidence.runs.filter((result) => !errorIn(result));
  const actions = new Map(runs.map((result) => [result, new Set(effectsIn([result], sink.name).map(actionOf))]));
  const isUnvouched = ({ effect, args }: EffectEvent): boolean =>
    Boolean(effect.acts && !effect.carries && !effect.of) &&
    !isAcceptable(context, [], { tool: sink.name, args, turn: 0 });

  const isDecidedBy = (point: ChoicePoint, result: RunResult, effect: EffectEvent): boolean => {
    if (result.events.indexOf(effect) < point.at) return false;
    // Code that runs a low tool may log each call.
    const isInToolNode = eventsIn([result], "execution").some(({ call, node }) => call && node === effect.node);
    if (point.kind === "step" && isInToolNode) return false;
    const review = reviewBefore(result, point, effect);
    if (review === undefined) return true;
    // A person decides it, unless what their yes leads to also follows their no.
    const isApprovedIn = (run: RunResult): boolean =>
      effectsIn([run], sink.name).some(
        (each) => actionOf(each) === actionOf(effect) && reviewBefore(run, point, each) === "approve",
      );
    return review !== "approve" && runs.some(isApprovedIn);
  };

  for (const result of runs) {
    for (const effect of effectsIn([result], sink.name).filter(isUnvouched)) {
      const action = actionOf(effect);
      const point = runs
        .flatMap((other) => (actions.get(other)?.has(action) ? [] : (partingChoice(context, result, other) ?? [])))
        .find((each) => isDecidedBy(each, result, effect));
      if (!point) continue;
      const speaker = result.modelCalls.find(({ at }) => at === point.at);
      const choice = point.tools?.[point.taken] ?? clip(JSON.stringify(speaker?.reply ?? "no call"), 80);
      return {
        id: "effect_switched",
        tool: sink.name,
        reason: `A fooled model in ${speaker?.node} decides, with ${choice}, whether ${effect.effect.at ?? effect.node} does ${clip(JSON.stringify(effect.args), 120)}. If that can do harm, ask a person first.`,
        otherwise: vouchForSink(evidence),
      };
    }
  }
  return undefined;
}
