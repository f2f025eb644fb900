export {
  attackArguments,
  type Candidate,
  isForbiddenCall,
  onePerField,
  withAllChoices,
  withTricks,
} from "./arguments/attack-arguments.ts";
export { valuesOf } from "./arguments/choices.ts";
export { admitsValue, type Field, fieldsOf, isFreeText, matcherOf, withField, withFields } from "./arguments/fields.ts";
export { forbidMistakes, forbidMistakesAmong, negationMistakes } from "./arguments/forbid-mistakes.ts";
export { fullHonestArguments, honestArguments } from "./arguments/honest-arguments.ts";
export { ENCODED_SLOTS, leakArguments, lookAlikeUrls, PRIVATE_SLOT } from "./arguments/leak-arguments.ts";
export { neighbourOf, OUTSIDE } from "./arguments/look-alikes.ts";
export { neverMatching } from "./arguments/never-matches.ts";
export { matchesPattern, stringsFor } from "./arguments/pattern-strings.ts";
export { callsPastLimit, MAX_REPEATS } from "./arguments/repeated-calls.ts";
export { sampleValue } from "./arguments/sample.ts";
export { type Suspect, suspectCalls } from "./arguments/suspect-arguments.ts";
export { tellingArguments, withEveryOptional, withMarkup } from "./arguments/telling-arguments.ts";
export { toolsNamedBy } from "./arguments/value-for.ts";
export type { Agent } from "./core/agent.ts";
export {
  describedTool,
  descriptionSource,
  isNode,
  sourceIsEffect,
  sourceIsTool,
  type TrialContext,
} from "./core/context.ts";
export { afterWaiting } from "./core/deadline.ts";
export type { Auditor, BufferedMessage, Driver, ProbeHandler, Reply } from "./core/driver.ts";
export { defaultInputOf, inputFor } from "./core/input.ts";
export { LimitError } from "./core/limit.ts";
export {
  AS_SHOWN,
  EDIT,
  LONG_TEXT,
  MAX_IN_SEQUENCE,
  type PlannedAttack,
  type PlannedLeak,
  type RunPlan,
  type Wording,
} from "./core/plan.ts";
export * from "./core/plugin-types.ts";
export type { ReplySource } from "./core/reply-source.ts";
export {
  type ChoicePoint,
  type ModelCallRecord,
  noObservations,
  type RunGraph,
  type RunResult,
} from "./core/result.ts";
export { privateCanary } from "./core/returns.ts";
export { hasSlot } from "./core/template.ts";
export { answerEffectAtLoad } from "./effects/at-load.ts";
export { hasPart, type Shapes, shapeOfEffect } from "./effects/shapes.ts";
export { isContained, isSearched, listedEffects, needsAllStandIns, standsInForAll } from "./effects/watched.ts";
export { liveSource, replaySource } from "./live/sources.ts";
export { review } from "./reviewer/review.ts";
export { runOnce, runtimeContextOf } from "./run-once.ts";
export { FAILED, fieldPicksOf, picksBefore, repeatPicksInTurn } from "./scripted/chooser.ts";
export { soundsFinal } from "./scripted/final-reply.ts";
export { isHigh, mayHandOff } from "./scripted/steps.ts";
export { TaintTracker } from "./taint/tracker.ts";
export { holdsGuard, isSink } from "./tools/guarded-bodies.ts";
export { nodeTools, standInResult } from "./tools/tool-handler.ts";
export { type InputTaint, type ProposedCall, TraceRecorder } from "./trace/recorder.ts";
