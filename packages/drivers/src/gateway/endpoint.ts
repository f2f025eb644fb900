import type { JsonObject } from "@trust-boundary/contract";
import type { Auditor } from "@trust-boundary/session";
import type { WorkloadRecorder } from "../core/workload.ts";
import type { AgentResponse } from "./client.ts";
import type { Gateway } from "./gateway.ts";

/** An agent with a gateway of its own. It runs one trial at a time. */
export interface AgentEndpoint {
  gateway: Gateway;
  workload: WorkloadRecorder;
  /** The gateway's address, as the agent reaches it. */
  gatewayUrl: string;
  /** Sends a request to the agent's /invoke. */
  invoke(body: JsonObject, signal: AbortSignal): Promise<AgentResponse>;
  /** Settles once the agent is up, or with the reason that it is not. */
  ready: Promise<string | undefined>;
  auditor?: Auditor;
  /** How its process ended, once it has. */
  readonly ended?: string;
  /** Gives up on an agent that may still be at work. One that the host started is killed. */
  abandon(): void;
  close(): void;
}
