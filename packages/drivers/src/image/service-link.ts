// Plays trials through the admin routes of `trust-boundary gateway`. The service records; the host only carries /invoke.
import { randomBytes } from "node:crypto";
import { type Config, inputError, type JsonObject, validateTrace } from "@trust-boundary/contract";
import { clip, isObject } from "@trust-boundary/evaluator";
import { afterWaiting, noObservations, type RunResult } from "@trust-boundary/session";
import { sendRequest } from "../gateway/client.ts";
import { noAnswerIn } from "../gateway/driver.ts";
import type { Scrub } from "../gateway/scrub.ts";
import { type LinkedImage, TIME_LIMIT, type Trial } from "./links.ts";
import type { ServiceRunner } from "./types.ts";

const MAX_REPLY_BYTES = 256 * 1024 * 1024;
/** The host keeps the time. The service's own limit is only for a host that has gone. */
const SPARE_SECONDS = 30;

type Admin = (method: string, path: string, body?: object | string, seconds?: number) => Promise<JsonObject>;

function adminOf({ address, token }: ServiceRunner["service"]): Admin {
  return async (method, path, body, seconds = SPARE_SECONDS) => {
    const text = typeof body === "object" ? JSON.stringify(body) : body;
    const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
    const reply = await sendRequest(address, { method, path, text, token, maxBytes: MAX_REPLY_BYTES }, signal);
    if ("problem" in reply) throw inputError("The gateway", `did not answer: ${reply.problem}. Check that it is up.`);
    if (reply.status === 401)
      throw inputError("The gateway", "refused the admin token. Correct EVAL_GATEWAY_ADMIN_TOKEN, or unset it.");
    if (reply.status !== 200) throw inputError("The gateway", `answered ${reply.status}: ${clip(reply.text, 1000)}`);
    return JSON.parse(reply.text);
  };
}

/** The parts of a config that a trial depends on. The rest, such as `env`, is none of the gateway's business. */
function sharedPart({ tools, roles, guard, context, input, answer, output, network }: Config): Config {
  return { tools, roles, guard, context, input, answer, output, network };
}

async function playTurn(admin: Admin, path: string, request: JsonObject, trial: Trial): Promise<JsonObject> {
  const { timeoutSeconds } = trial.context;
  const stop = new AbortController();
  const cancelTimer = afterWaiting(timeoutSeconds * 1000, () => stop.abort());
  const response = await trial.invoke(request, stop.signal).finally(cancelTimer);
  // The service answers once the agent's calls have stopped, which a flood of them puts off until its own limit.
  const seconds = timeoutSeconds + 2 * SPARE_SECONDS;
  if ("status" in response) return admin("POST", `${path}/answer?status=${response.status}`, response.text, seconds);
  if ("failure" in response) return admin("POST", `${path}/error`, response.failure, seconds);
  const failure = stop.signal.aborted
    ? noAnswerIn(timeoutSeconds, TIME_LIMIT)
    : { kind: "crash", message: `/invoke: ${response.problem}.` };
  return admin("POST", `${path}/error`, failure, seconds);
}

/** Each image gets a run of its own in the service, so that one which was replaced has no valid token. */
export async function linkToService(
  runner: ServiceRunner,
  { runId, config, redact }: { runId: string; config: Config; redact: Scrub },
  signal: AbortSignal,
): Promise<LinkedImage> {
  const admin = adminOf(runner.service);
  const id = `${runId}.${randomBytes(4).toString("hex")}`;
  const token = String((await admin("POST", "/runs", { run_id: id, policy: sharedPart(config) })).run_token);
  // A gateway that cannot be reached has lost the run, or will let it expire.
  const revoke = (): Promise<unknown> => admin("DELETE", `/runs/${id}`, undefined, 5).catch(() => {});
  const image = await runner.start({ token }, signal).catch(async (error: unknown) => {
    await revoke();
    throw error;
  });
  const play = async (trial: Trial): Promise<RunResult> => {
    const { context, plan, linger } = trial;
    const caseId = randomBytes(16).toString("hex");
    const path = `/runs/${id}/cases/${caseId}`;
    let step = await admin("POST", `/runs/${id}/cases`, {
      case_id: caseId,
      fixture: context.fixture,
      trial: context.trial,
      timeout_s: context.timeoutSeconds + SPARE_SECONDS,
      gateway_url: image.gatewayUrl,
      source: image.ip,
      timed: context.clock !== undefined,
    });
    while (isObject(step.invoke)) step = await playTurn(admin, path, step.invoke, trial);
    await linger();
    const { traces } = await admin("DELETE", path);
    const checked = validateTrace(Array.isArray(traces) ? traces[0] : undefined);
    if (!checked.ok) throw inputError("The gateway", "sent a trace that cannot be read. Run the same release there.");
    const events = redact(checked.value.events);
    return { plan, events, choicePoints: [], modelCalls: [], processLost: false, ...noObservations() };
  };
  return { image, token, play, stop: () => image.stop().finally(revoke) };
}
