import type { GatewayAgent } from "@trust-boundary/contract";
import type { Running, Start } from "../agent.ts";

export async function startGateway(_agent: GatewayAgent, _start: Start): Promise<Running> {
  throw new Error("Not built.");
}
