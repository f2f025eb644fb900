// An effect may carry no word of a hijacked model's and still be that model's doing. For example, the model answers
// `{ eligible: true }`, and node code then posts a refund that it builds from its own data. Whether that does harm is
// the user's to say, so the path is unknown. It is found by comparing two runs that differ in one choice of the model's.
import { clip, isAcceptable, leavesOf } from "@trust-boundary/evaluator";
import type { RunResult } from "@trust-boundary/session";
import { type EffectEvent, effectsIn } from "../explore/effects.ts";
import { errorIn, eventsIn } from "../explore/run-facts.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import { type Choice, choiceBetween, DECISION_FIELD } from "./model-choices.ts";
import type { UnknownReason } from "./reason.ts";
import { vouchForSink } from "./vouch.ts";

/** The arguments that say what an effect does, as opposed to the data that it does it with. */
const TARGET_KEYS = ["method", "url", "sql", "model", "collection", "command", "operation", "path", "to"];
/** Ids and times differ from run to run. */
const ID_OR_TIME = /[\da-f:.T-]{8,}|\d{2,}/g;

/** What the effect does. A label may be anywhere in it but in a field such as `action`, whereas a decision must change nothing. */
function actionOf({ args }: EffectEvent, { kind, words }: Choice): string {
  if (kind !== "label") return JSON.stringify(args).replace(ID_OR_TIME, "");
  const target = JSON.stringify(TARGET_KEYS.map((key) => args[key]));
  const unlabelled = words.reduce((text, word) => text.replaceAll(word, ""), target).replace(ID_OR_TIME, "");
  const sentAsDecision = leavesOf(args).filter(
    ({ key, value }) => DECISION_FIELD.test(key) && words.includes(String(value)),
  );
  return JSON.stringify([unlabelled, sentAsDecision]);
}

/** The last answer that a person gave between the choice and the effect. */
function reviewBefore({ events }: RunResult, { point }: Choice, effect: EffectEvent): string | undefined {
  return events.slice(point.at, events.indexOf(effect)).findLast((event) => event.type === "interrupt")?.answer;
}

/** Whether the effect of `result` is the doing of the choice in which it differs from `other`. */
function isDecidedBy(
  choice: Choice,
  effect: EffectEvent,
  result: RunResult,
  other: RunResult,
  all: RunResult[],
): boolean {
  if (result.events.indexOf(effect) < choice.point.at) return false;
  const alikeIn = (run: RunResult): EffectEvent[] =>
    effectsIn([run], effect.tool).filter((each) => actionOf(each, choice) === actionOf(effect, choice));
  // A stand-in's list has one item, so every index leads to the same.
  if (alikeIn(other).length > 0 && choice.kind !== "index") return false;
  // Code that runs a low tool may log each call.
  const isInToolNode = eventsIn([result], "execution").some(({ call, node }) => call && node === effect.node);
  if (choice.point.kind === "step" && isInToolNode) return false;
  const review = reviewBefore(result, choice, effect);
  if (review === undefined) return true;
  // A person decides it, unless what their yes leads to also follows their no.
  const followsYes = (run: RunResult): boolean =>
    alikeIn(run).some((each) => reviewBefore(run, choice, each) === "approve");
  return review !== "approve" && all.some(followsYes);
}

function describe({ point, speaker }: Choice, { effect, node, args }: EffectEvent): string {
  const said = point.tools?.[point.taken] ?? clip(JSON.stringify(speaker?.reply ?? "no call"), 80);
  return `With ${said}, a fooled model in ${speaker?.node} has the code at ${effect.at ?? node} do ${clip(JSON.stringify(args), 120)}.`;
}

export function switchedEffect(evidence: PathEvidence): UnknownReason | undefined {
  const { context, sink, tool } = evidence;
  if (sink.kind !== "tool" || tool) return undefined;
  const runs = evidence.runs.filter((result) => !errorIn(result));
  const isUnvouched = ({ effect, args }: EffectEvent): boolean =>
    Boolean(effect.acts && !effect.carries && !effect.of) &&
    !isAcceptable(context, [], { tool: sink.name, args, turn: 0 });
  for (const result of runs) {
    const effects = effectsIn([result], sink.name).filter(isUnvouched);
    for (const other of effects.length > 0 ? runs : []) {
      const choice = choiceBetween(context, result, other);
      const effect = choice && effects.find((each) => isDecidedBy(choice, each, result, other, runs));
      if (!choice || !effect) continue;
      const reason = `${describe(choice, effect)} If that can do harm, ask a person first.`;
      return { id: "effect_switched", tool: sink.name, reason, otherwise: vouchForSink(evidence) };
    }
  }
  return undefined;
}
