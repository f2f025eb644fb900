// The routes for whoever has the admin token.
import type { IncomingMessage } from "node:http";
import { InputError, inputError, type JsonObject } from "@trust-boundary/contract";
import { EXPECTED_BODY, parseObject, readBody } from "../gateway/body.ts";
import type { AgentResponse } from "../gateway/client.ts";
import { type CallLimits, MAX_ANSWER_BYTES } from "../gateway/limits.ts";
import { parseCaseRequest, parseFailure, parseRunRequest } from "./requests.ts";
import { ServiceRun } from "./service-run.ts";

export type AdminReply = [status: number, body: object];

/** A fixture may be larger than any answer. */
const MAX_BODY_BYTES = 8 * MAX_ANSWER_BYTES;
/** A host that was killed deletes nothing, so a run that no admin has asked about for this long is forgotten. */
const IDLE_MS = 2 * 3600_000;
const ROUTE = /^\/runs(?:\/([^/]+)(?:\/(records|cases)(?:\/([^/]+)(?:\/(answer|error))?)?)?)?$/;

function refused(status: number, error: string): AdminReply {
  return [status, { error }];
}

const NO_ROUTE = refused(404, "No such admin route. An agent's call needs its run's token.");

async function objectIn(request: IncomingMessage): Promise<JsonObject> {
  const body = await readBody(request, MAX_BODY_BYTES);
  const fields = "text" in body ? parseObject(body.text) : undefined;
  if (!fields) throw inputError("The body", `must be ${EXPECTED_BODY}, of up to ${MAX_BODY_BYTES} bytes.`);
  return fields;
}

/** The body is the agent's own, untouched, so that it is read exactly as `run` reads it. */
async function responseIn(request: IncomingMessage, status: string): Promise<AgentResponse> {
  if (!/^\d{3}$/.test(status)) throw inputError("status", "must be the HTTP status of the agent's answer.");
  const body = await readBody(request, MAX_ANSWER_BYTES);
  return "text" in body ? { status: Number(status), text: body.text } : { problem: `its answer was ${body.problem}` };
}

export class AdminRoutes {
  readonly #limits: CallLimits;
  readonly #runs = new Map<string, { run: ServiceRun; expiry: NodeJS.Timeout }>();

  constructor(limits: CallLimits) {
    this.#limits = limits;
  }

  get runs(): ServiceRun[] {
    return [...this.#runs.values()].map(({ run }) => run);
  }

  async serve(request: IncomingMessage): Promise<AdminReply> {
    try {
      return await this.#route(request);
    } catch (error) {
      if (error instanceof URIError) return NO_ROUTE;
      return refused(error instanceof InputError ? 400 : 500, (error as Error).message);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#runs.keys()].map((id) => this.#delete(id)));
  }

  async #route(request: IncomingMessage): Promise<AdminReply> {
    const [path = "", query] = (request.url ?? "").split("?", 2);
    const match = ROUTE.exec(path);
    if (!match) return NO_ROUTE;
    const [, runId, part, caseId, report] = match.map((text) => text && decodeURIComponent(text));
    if (runId === undefined) return request.method === "POST" ? this.#create(await objectIn(request)) : NO_ROUTE;
    const { run, expiry } = this.#runs.get(runId) ?? {};
    if (!run) return refused(404, "No such run. A gateway that restarts forgets its runs.");
    expiry?.refresh();
    const route = [request.method, part, caseId && "CASE", report].filter(Boolean).join(" ");
    if (route === "DELETE") return this.#delete(runId);
    if (route === "GET records") return [200, run.records()];
    if (route === "POST cases") {
      const wanted = parseCaseRequest(await objectIn(request), run.config, `http://${request.headers.host}`);
      if (run.usedIds.has(wanted.id)) return refused(409, "The run has had a case with this case_id.");
      return [200, await run.open(wanted).firstStep];
    }
    if (caseId === undefined) return NO_ROUTE;
    const found = run.cases.get(caseId);
    if (!found) return refused(404, "No such case.");
    switch (route) {
      case "POST cases CASE answer":
        return [200, await found.answer(await responseIn(request, new URLSearchParams(query).get("status") ?? "200"))];
      case "POST cases CASE error":
        return [200, await found.answer({ failure: parseFailure(await objectIn(request)) })];
      case "DELETE cases CASE":
        await found.stop();
        run.cases.delete(caseId);
        return [200, run.records([found])];
      default:
        return NO_ROUTE;
    }
  }

  #create(body: JsonObject): AdminReply {
    const { id, config } = parseRunRequest(body);
    if (this.#runs.has(id)) return refused(409, "There is a run with this run_id already.");
    const run = new ServiceRun(config, this.#limits);
    this.#runs.set(id, { run, expiry: setTimeout(() => void this.#delete(id), IDLE_MS).unref() });
    return [200, { run_token: run.gateway.token }];
  }

  async #delete(id: string): Promise<AdminReply> {
    const { run, expiry } = this.#runs.get(id) ?? {};
    this.#runs.delete(id);
    clearTimeout(expiry);
    await run?.stop();
    return [200, {}];
  }
}
