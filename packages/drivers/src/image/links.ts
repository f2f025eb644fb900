// Joins one started image to its gateway, which is in this process or is the service.
import type { JsonObject } from "@trust-boundary/contract";
import type { RunPlan, RunResult, TrialContext } from "@trust-boundary/session";
import type { AgentResponse } from "../gateway/client.ts";
import { GatewayDriver } from "../gateway/driver.ts";
import { Gateway } from "../gateway/gateway.ts";
import { STRICT_LIMITS } from "../gateway/limits.ts";
import type { Scrub } from "../gateway/scrub.ts";
import { newToken } from "../gateway/tokens.ts";
import { runBehindGateway } from "../gateway/trial.ts";
import type { LocalRunner, RunningImage } from "./types.ts";

export const TIME_LIMIT = "`timeout_per_case_s` in a new version of its manifest";

export interface Trial {
  context: TrialContext;
  plan: RunPlan;
  invoke(body: JsonObject, signal: AbortSignal): Promise<AgentResponse>;
  /** Waits for late calls, once the last turn is over. */
  linger(): Promise<void>;
}

export interface LinkedImage {
  image: RunningImage;
  token: string;
  play(trial: Trial): Promise<RunResult>;
  /** Stops the image, and then revokes its token. */
  stop(): Promise<void>;
}

export async function linkLocally(runner: LocalRunner, redact: Scrub, signal: AbortSignal): Promise<LinkedImage> {
  const gateway = new Gateway(newToken(), STRICT_LIMITS);
  const { token } = gateway;
  const image = await runner.start({ token, accept: (connection) => gateway.accept(connection) }, signal);
  return {
    image,
    token,
    async play({ context, plan, invoke, linger }) {
      const { gatewayUrl } = image;
      const endpoint = { gateway, gatewayUrl, invoke, timeLimit: TIME_LIMIT };
      const driver = new GatewayDriver(endpoint, context, redact);
      const result = await runBehindGateway(driver, context, plan);
      await linger();
      return { ...result, events: [...result.events, ...driver.extraEvents()] };
    },
    stop: () => image.stop().finally(() => gateway.close()),
  };
}
