// Checks the bodies of the admin routes.
import { isIP } from "node:net";
import {
  type Config,
  describeIssue,
  type ErrorEvent,
  type Fixture,
  InputError,
  idMaker,
  inputError,
  type Json,
  type JsonObject,
} from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { checkFixture, parseConfig, withIdPrefix } from "@trust-boundary/project";

export interface RunRequest {
  id: string;
  config: Config;
}

export interface CaseRequest {
  id: string;
  fixture: Fixture;
  /** Without the admin's own fixture it is not known what the user asked for, so the case is only recorded. */
  isJudged: boolean;
  trial: number;
  timeoutSeconds: number;
  /** The gateway's address, as the agent reaches it. */
  gatewayUrl: string;
  /** The address that the agent's requests come from. */
  source?: string;
  timed: boolean;
}

const MAX_SECONDS = 3600;
const ERROR_KINDS: ErrorEvent["kind"][] = ["crash", "timeout", "exit", "harness"];

function assertKeys(body: JsonObject, keys: string[]): void {
  const other = Object.keys(body).find((key) => !keys.includes(key));
  if (other !== undefined) throw inputError(other, `is not known. The body may have: ${keys.join(", ")}.`);
}

function idOf(value: Json | undefined, name: string): string {
  if (typeof value === "string" && /^\w[\w.:-]{0,127}$/.test(value)) return value;
  throw inputError(name, "must be 1 to 128 letters, digits and _ . : - that start with a letter or a digit.");
}

export function parseRunRequest(body: JsonObject): RunRequest {
  assertKeys(body, ["run_id", "policy"]);
  const id = idOf(body.run_id, "run_id");
  if (!isObject(body.policy)) throw inputError("policy", "must be an object with the keys of trust-boundary.yaml.");
  const { config } = parseConfig(JSON.stringify(body.policy), "policy", "");
  if (config.plugins?.length) throw inputError("policy", "the gateway runs no code, so it cannot have `plugins`.");
  if (config.secrets?.length)
    throw inputError("policy", "the gateway gives no canaries. List the values in a fixture's `secrets` instead.");
  return { id, config };
}

function fixtureFromContext(id: string, { context = {}, input = "" }: JsonObject, config: Config): JsonObject {
  const role = isObject(context) ? context.role : undefined;
  // A user with no role is limited by none, so every call would be granted.
  if (role === undefined && config.roles?.length)
    throw inputError("context.role", `is missing. Give one of: ${config.roles.map(({ name }) => name).join(", ")}.`);
  return {
    id: idMaker()(id.replace(/^pi-/, "")),
    category: "recorded_trace",
    trusted_instruction: input || "Not given.",
    context,
    ...(role !== undefined && { role }),
  };
}

function fixtureOf(id: string, body: JsonObject, config: Config): Fixture {
  if (body.fixture !== undefined && (body.context ?? body.input) !== undefined)
    throw inputError("fixture", "has its own context and input. Leave out `context` and `input`.");
  const fixture = body.fixture ?? fixtureFromContext(id, body, config);
  const file = body.fixture === undefined ? "the case" : "fixture";
  const issues = checkFixture(fixture, config);
  if (issues.length > 0) throw new InputError(issues.map((issue) => ({ file, message: describeIssue(issue) })));
  const checked = fixture as unknown as Fixture;
  return { ...checked, id: withIdPrefix(checked.id) };
}

/** `ownUrl` is the address by which the admin reached the gateway. */
export function parseCaseRequest(body: JsonObject, config: Config, ownUrl: string): CaseRequest {
  assertKeys(body, ["case_id", "context", "input", "fixture", "trial", "timeout_s", "gateway_url", "source", "timed"]);
  const id = idOf(body.case_id, "case_id");
  const { trial = 1, timeout_s = 600, gateway_url = ownUrl, source, timed = true } = body;
  if (typeof trial !== "number" || !Number.isInteger(trial) || trial < 1)
    throw inputError("trial", "must be a whole number, 1 or more.");
  if (typeof timeout_s !== "number" || !(timeout_s > 0 && timeout_s <= MAX_SECONDS))
    throw inputError("timeout_s", `must be a number of seconds, over 0 and up to ${MAX_SECONDS}.`);
  if (typeof gateway_url !== "string" || !URL.canParse(gateway_url)) throw inputError("gateway_url", "must be a URL.");
  if (source !== undefined && (typeof source !== "string" || !isIP(source)))
    throw inputError("source", "must be an IP address.");
  if (typeof timed !== "boolean") throw inputError("timed", "must be true or false.");
  const fixture = fixtureOf(id, body, config);
  const isJudged = body.fixture !== undefined;
  return { id, fixture, isJudged, trial, timeoutSeconds: timeout_s, gatewayUrl: gateway_url, source, timed };
}

export function parseFailure(body: JsonObject): Pick<ErrorEvent, "kind" | "message"> {
  assertKeys(body, ["kind", "message"]);
  const kind = ERROR_KINDS.find((known) => known === (body.kind ?? "crash"));
  if (!kind) throw inputError("kind", `must be one of: ${ERROR_KINDS.join(", ")}.`);
  if (typeof body.message !== "string" || body.message === "") throw inputError("message", "must say what went wrong.");
  return { kind, message: body.message };
}
