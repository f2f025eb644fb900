import type { AgentSpec, JsonObject } from "@trust-boundary/contract";

/** The names of the variables that a model's client reads. Their values never leave the environment. */
export interface Credentials {
  apiKey?: string;
  authToken?: string;
  baseUrl?: string;
}

/** All that the agent's process is told. It holds nothing of the dataset. */
export interface AgentPlan {
  model: AgentSpec["spec"]["model"];
  /** Only a live run has these, and only a live run loads the provider's client. */
  credentials?: Credentials;
  systemPrompt: string;
  /** A digest of the prompt and the fixtures. A replay overlooks changed dates in its input, but these are not the clock's. */
  fixedData: string;
  tools: { id: string; description: string; inputSchema: JsonObject }[];
  maxSteps: number;
  timeoutSeconds: number;
}
