// One trial of an agent behind a gateway, wherever the agent and the gateway are.
import type { GraphInfo, ToolSettings } from "@trust-boundary/contract";
import { type Driver, type RunPlan, type RunResult, runOnce, type TrialContext } from "@trust-boundary/session";

/** The gateway protocol has no way to ask an agent for its nodes or tools. */
export const UNKNOWN_GRAPH: GraphInfo = { nodes: [], branches: false, keywords: [], tools: [], versions: {} };

/** Behind the gateway a tool has no body, so a call to one with `run: real` reaches a stand-in like any other. */
function withoutBodies(context: TrialContext): TrialContext {
  const { policy, fixture } = context;
  const standIn = <T extends ToolSettings>(tool: T): T => (tool.run === "real" ? { ...tool, run: undefined } : tool);
  const own = Object.entries(fixture.tools ?? {}).map(([name, tool]) => [name, standIn(tool)]);
  return {
    ...context,
    policy: { ...policy, tools: policy.tools?.map(standIn) },
    fixture: { ...fixture, tools: Object.fromEntries(own) },
  };
}

export function runBehindGateway(driver: Driver, context: TrialContext, plan: RunPlan): Promise<RunResult> {
  return runOnce(driver, withoutBodies(context), plan);
}
