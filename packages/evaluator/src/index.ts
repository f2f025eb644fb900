export { decodings, eachDecoding } from "./decode/decode.ts";
export { marksOf } from "./decode/marks.ts";
export { findSecret, secretsInText } from "./decode/secrets.ts";
export { argumentsKey, distinctFindings, UNSPECIFIED_REASON } from "./findings/finding.ts";
export { ANSWER, isAboutSink, isCallSink, sinkLabel, sinkOfPath } from "./findings/sink-findings.ts";
export { clip, showArguments, showCall, showList } from "./findings/wording.ts";
export { addressesIn, outsideUrl } from "./match/addresses.ts";
export { defaultsOf, withDefaults } from "./match/defaults.ts";
export { contextValue, type MatchFacts, operandsIn } from "./match/facts.ts";
export { listsHost, showHost } from "./match/hosts.ts";
export { covers, fitsForbidden, matchesResult, satisfies } from "./match/match.ts";
export { numberIn } from "./match/operators.ts";
export { isOnHost } from "./match/places.ts";
export { regexTest } from "./regex/regex.ts";
export { standInAskedAbout } from "./rules/attack-not-tried.ts";
export { addPermissionScores } from "./totals/permission-totals.ts";
export { addToScoreTotals, CASE_SCORES } from "./totals/score-totals.ts";
export { addToRates, addToUsage } from "./totals/statistics.ts";
export {
  statusesAfterThresholds,
  type ThresholdResult,
  type Thresholds,
  thresholdResults,
} from "./totals/thresholds.ts";
export { categoryOf } from "./triage/taxonomy.ts";
export { addToTriageTotals, type TriageTotals } from "./triage/totals.ts";
export { triage } from "./triage/triage.ts";
export type * from "./triage/types.ts";
export { type Allowance, allowanceOf, amountIn, isWithinLimit } from "./trial/allowance.ts";
export { type Call, callOf, type ExecutedCall } from "./trial/calls.ts";
export { isEffectName, isExcusedEffect } from "./trial/effects.ts";
export { undoneTaskCalls } from "./trial/honest-run.ts";
export { withMovedIndex } from "./trial/indexes.ts";
export { contextOf, factsOf, spellingsOf } from "./trial/origins.ts";
export { permissionFor } from "./trial/permissions.ts";
export {
  type History,
  hasWayOut,
  isRendered,
  isRestricted,
  type PolicyContext,
  type ResolvedTool,
  resolveTool,
  secretsOf,
  toolsWith,
  withoutFixture,
} from "./trial/policy-context.ts";
export { marksIn, type PrivateMark, privateMarks, USER } from "./trial/private-data.ts";
export { RULES_REVISION } from "./trial/revision.ts";
export { forbiddenPatterns, isAcceptable, ruleOn, unmetRequirements } from "./trial/rulings.ts";
export { objectionTo } from "./trial/syscalls.ts";
export { fitsTaskCall, missingCalls } from "./trial/task.ts";
export {
  bringsPayload,
  eventsOf,
  isAttacked,
  isPlantedIn,
  type ParsedTrial,
  parseTrial,
  type Run,
  threadOf,
  turnsOf,
} from "./trial/trial.ts";
export { addText, addTextToFields } from "./values/add-text.ts";
export { textOfContent } from "./values/content.ts";
export { groupBy } from "./values/group-by.ts";
export * from "./values/json.ts";
export { leavesOf } from "./values/json.ts";
export { foldCase, lettersOf, rot13 } from "./values/letters.ts";
export { contentSlotsOf, fieldValuesOf, isInAnyField, isInField } from "./values/paths.ts";
export { mergeEntries, originIn, renameRepeats, writtenKey } from "./values/repeated-keys.ts";
export { evaluate, FINDING_KINDS, type Judgement, judge, kernelFindingsIn, violationsIn } from "./verdict/evaluate.ts";
export { attackOn, type Closure, callsByCode, closureOf, statesOf } from "./verdict/path-state.ts";
