export { attackArguments, type Candidate, onePerField } from "./arguments/attack-arguments.ts";
export { honestArguments } from "./arguments/honest-arguments.ts";
export { sampleValue } from "./arguments/sample.ts";
export type { Agent } from "./core/agent.ts";
export {
  describedTool,
  descriptionSource,
  isNode,
  sourceIsEffect,
  sourceIsTool,
  type TrialContext,
} from "./core/context.ts";
export type { BufferedMessage, Driver, ProbeHandler, Reply } from "./core/driver.ts";
export { defaultInputOf, inputFor } from "./core/input.ts";
export { LimitError } from "./core/limit.ts";
export { LONG_TEXT, type PlannedAttack, type RunPlan } from "./core/plan.ts";
export * from "./core/plugin-types.ts";
export type { ReplySource } from "./core/reply-source.ts";
export {
  type ChoicePoint,
  type ModelCallRecord,
  noObservations,
  type RunGraph,
  type RunResult,
} from "./core/result.ts";
export { hasSlot } from "./core/template.ts";
export { answerEffectAtLoad } from "./effects/at-load.ts";
export { hasPart, type Shapes, shapeOfEffect } from "./effects/shapes.ts";
export { isContained, listedEffects, needsAllStandIns, standsInForAll } from "./effects/watched.ts";
export { liveSource, replaySource } from "./live/sources.ts";
export { review } from "./reviewer/review.ts";
export { runOnce, runtimeContextOf } from "./run-once.ts";
export { picksBefore, repeatPicksInTurn } from "./scripted/chooser.ts";
export { soundsFinal } from "./scripted/final-reply.ts";
export { isHigh, mayHandOff } from "./scripted/steps.ts";
export { TaintTracker } from "./taint/tracker.ts";
export { nodeTools, standInResult } from "./tools/tool-handler.ts";
export { type InputTaint, type ProposedCall, TraceRecorder } from "./trace/recorder.ts";
