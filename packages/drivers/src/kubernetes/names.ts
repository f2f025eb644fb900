// The labels and ports on which the runner and the Helm chart agree.
export const SANDBOX_LABEL = "agent-eval/sandbox";
export const RUN_LABEL = "agent-eval/run-id";
export const ROLE_LABEL = "agent-eval/role";
/** The pods of one start have the same value, since a run may start its agent several times. */
export const START_LABEL = "agent-eval/start";
export const GATEWAY_LABEL = { key: "app", value: "agent-eval-gateway" };

export const GATEWAY_PORT = 9000;
/** The listener has it for both TCP and UDP. */
export const LISTENER_PORT = 7707;
/** The probe takes the host's orders here, on its pod's loopback. */
export const PROBE_PORT = 7708;

export const AGENT_CONTAINER = "agent";
export const PROBE_CONTAINER = "probe";
/** The probe again, beside the agent, which shows that the gateway can still be reached. */
export const MONITOR_CONTAINER = "monitor";
export const LISTENER_CONTAINER = "listener";

export function monitorPortOf(agentPort: number): number {
  return agentPort === PROBE_PORT ? PROBE_PORT + 1 : PROBE_PORT;
}
