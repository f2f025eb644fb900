// Answers a spec agent's tools in the host, where the agent cannot alter what is recorded of them.
import type { ToolSpec } from "@trust-boundary/contract";
import type { Action, Seeding, Simulator } from "@trust-boundary/session";
import { makeFolder } from "@trust-boundary/simulators/folder";
import type { SelectedTool } from "../repository/select.ts";
import { runningBuiltIn } from "../tools/built-ins.ts";
import { endpointOf } from "../tools/connection.ts";
import { mock } from "../tools/fixture.ts";
import type { CallContext, Handler } from "../tools/handler.ts";
import { httpGet } from "../tools/http.ts";
import { mcpCall } from "../tools/mcp.ts";
import { removeWorkspace } from "../tools/shell.ts";
import { WEATHER_FIXTURE, weather } from "../tools/weather.ts";

interface CaseState {
  deadline: number;
  audit: Seeding["audit"];
  workspace?: string;
}

/** The agent's clock starts a little after the host's, and it is the agent's that ends the case. */
const GRACE_MS = 500;

function handlerOf(tool: ToolSpec, env: NodeJS.ProcessEnv): Handler {
  const { type, evaluation, connection } = tool.spec;
  if (type !== "builtin" && evaluation.mode === "readonly-live") {
    const endpoint = endpointOf(tool, env);
    return type === "http" ? httpGet(endpoint) : mcpCall(endpoint, String(connection?.tool ?? tool.metadata.id));
  }
  return runningBuiltIn(tool)?.run ?? (evaluation.fixture === WEATHER_FIXTURE ? weather : mock);
}

export function simulatorFor(tools: SelectedTool[], seconds: number, env: NodeJS.ProcessEnv): Simulator<CaseState> {
  const actionFor = ({ tool, fixture }: SelectedTool): Action<CaseState> => {
    const handler = handlerOf(tool.value, env);
    return (args, state, { event }) => {
      const { audit, deadline } = state;
      const leftMs = deadline - performance.now();
      if (leftMs <= 0) return { error: "The case is out of time." };
      const workspace = (): string => {
        state.workspace ??= makeFolder([]);
        return state.workspace;
      };
      const onAudit: CallContext["onAudit"] = audit && ((report) => audit(event, report));
      return handler(args, { leftMs, workspace, fixture: fixture?.value, onAudit });
    };
  };
  return {
    create: ({ audit }) => ({ audit, deadline: performance.now() + seconds * 1000 + GRACE_MS }),
    tools: Object.fromEntries(tools.map((each) => [each.tool.value.metadata.id, actionFor(each)])),
    dispose({ workspace }) {
      if (workspace !== undefined) removeWorkspace(workspace);
    },
  };
}
