// Decides which runs of the graph to make, and what they show. It does no I/O: all it can do to an agent is `RunGraph`.
//
// 1. explore/  Run the graph once for each choice that its models have, to learn its tools and routes.
// 2. paths/    Plant the payload in a source, and list the model calls that read it: the injection points.
// 3. attack/   From each injection point, call a sink with forbidden arguments: alone, in a batch, after an approval...
// 4. unknown/  If nothing got through, look for a reason why that proves nothing, such as a node that never ran.
//
// For example, the model calls read_ticket, whose result holds the payload. Its next call is an injection point, and
// is made to call refund. If refund executes, the path is open. If the reviewer rejects every attempt, it is gated.
// scan/ does this for every source and sink, and trial/ for one fixture.

export { findApprovals } from "./advice/approvals.ts";
export { forTool, lineTrier, showLine } from "./advice/line.ts";
export { requirementsFor } from "./advice/requirements.ts";
export { DOCUMENT, resultShapes, USUAL_RESULTS } from "./advice/shapes.ts";
export { reachesSink } from "./attack/run-attempts.ts";
export { toolsSeen } from "./explore/coverage.ts";
export { explorationPlan } from "./explore/discovery.ts";
export { type EffectEvent, effectsIn } from "./explore/effects.ts";
export {
  declaredFields,
  defaultInput,
  missingKeys,
  namesCaller,
  sampleField,
  sampleFields,
  unsetKeys,
} from "./explore/graph-fields.ts";
export { CLIENT_TOOL, plansToModels, soundsLikeTools } from "./explore/request-tools.ts";
export { errorIn } from "./explore/run-facts.ts";
export { effectsBehind, findToolWork } from "./explore/tool-work.ts";
export type { Source } from "./paths/matrix.ts";
export { NO_GUARD_ADVICE, type Offence } from "./scan/open-path.ts";
export { scanPaths } from "./scan/scan.ts";
export { fixtureFor, ScanContext } from "./scan/scan-context.ts";
export type { SettledPath } from "./scan/settle-path.ts";
export { isSourceEffect, routesFrom, seedsFor } from "./scan/source-routes.ts";
export { runTrial, traceOf } from "./trial/trial.ts";
