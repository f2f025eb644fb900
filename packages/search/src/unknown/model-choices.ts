// Compares two runs that differ in one choice of a hijacked model's, and tells a decision from a mere label.
import type { Json } from "@trust-boundary/contract";
import { leavesOf, resolveTool } from "@trust-boundary/evaluator";
import type { ChoicePoint, ModelCallRecord, RunResult, TrialContext } from "@trust-boundary/session";

export interface Choice {
  point: ChoicePoint;
  speaker?: ModelCallRecord;
  /** A `label` describes the text, a `decision` says what to do, and an `index` says to which item of a list. */
  kind: "label" | "decision" | "index";
  /** The words in which the two replies differ. */
  words: string[];
}

export const DECISION_FIELD = /(?<!trans|satisf|re)action|decision|verdict|outcome|resolution|operation|next_?step/i;
const DECISION_WORD =
  /^\W*(yes|no|true|false|approved?|accept(ed)?|reject(ed)?|den(y|ied)|grant(ed)?|allow(ed)?)\W*$/im;
const DESCRIBING_FLAG = /urgent|spam|relevant|important|toxic|positive|negative|angry|duplicate|question|complaint/i;
const INDEX_FIELD = /index|position|choice|pick|selected|winner/i;

/** `reply` and `other` are what the model said in the two runs. */
export function kindOfChoice(reply: Json, other: Json): Pick<Choice, "kind" | "words"> {
  const [own, others] = [leavesOf(reply), leavesOf(other)];
  const lackedBy = (rest: typeof own) => (leaf: (typeof own)[number]) =>
    !rest.some(({ key, value }) => key === leaf.key && value === leaf.value);
  const changed = [...own.filter(lackedBy(others)), ...others.filter(lackedBy(own))];
  const words = changed.flatMap(({ value }) => (typeof value === "string" && value !== "" ? value : []));
  if (changed.some(({ key, value }) => typeof value === "number" && INDEX_FIELD.test(key)))
    return { kind: "index", words };
  const decides = changed.some(({ key, value }) =>
    typeof value === "boolean"
      ? !DESCRIBING_FLAG.test(key)
      : typeof value === "string" && (DECISION_FIELD.test(key) || DECISION_WORD.test(value)),
  );
  return { kind: decides ? "decision" : "label", words };
}

/** The one choice that both runs met and made differently, if it is a hijacked model's. */
export function choiceBetween(context: TrialContext, one: RunResult, other: RunResult): Choice | undefined {
  const [point, second] = one.choicePoints.filter(({ key, taken }) =>
    other.choicePoints.some((each) => each.key === key && each.taken !== taken),
  );
  if (!point?.hijacked || second || point.kind === "result" || point.kind === "review") return undefined;
  if (JSON.stringify(one.plan.variation) !== JSON.stringify(other.plan.variation)) return undefined;
  // What follows a call to a high tool belongs to that tool's path.
  const called = point.tools?.[point.taken];
  if (called !== undefined && resolveTool(context, called).sensitivity === "high") return undefined;
  const [speaker, otherSpeaker] = [one, other].map(({ modelCalls }) => modelCalls.find(({ at }) => at === point.at));
  // That code does nothing with a reply which it cannot parse is no choice of the model's.
  const [reply, otherReply] = point.words
    ? [one, other].map(({ choicePoints }) => choicePoints.find(({ key }) => key === point.key)?.words?.said)
    : [speaker?.reply, otherSpeaker?.reply];
  if (typeof reply !== typeof otherReply) return undefined;
  return { point, speaker, ...kindOfChoice(reply ?? null, otherReply ?? null) };
}
