// Gives an agent's request to its run's gateway. A request with a wrong token, or none, is still a call that the agent
// meant to make, so it is refused and recorded in each run that it may be from.
import type { IncomingMessage } from "node:http";
import { type Body, parseObject } from "../gateway/body.ts";
import type { CallResult } from "../gateway/call.ts";
import { NO_TOKEN } from "../gateway/gateway.ts";
import { sourceOf } from "../gateway/http-server.ts";
import { hasToken } from "../gateway/tokens.ts";
import type { ServiceRun } from "./service-run.ts";

/** The runs whose agent may be at this address: it is theirs, their token has come from it, or theirs was not given. */
export function runsAt(runs: ServiceRun[], source: string): ServiceRun[] {
  const isAt = ({ sources, seenAt }: ServiceRun): boolean => sources.has(source) || seenAt.has(source);
  const isKnown = runs.some(isAt);
  // A run that is starting has not been given its address yet, and does not answer for another run's.
  return runs.filter((run) => isAt(run) || (run.sources.size === 0 && (run.usedIds.size > 0 || !isKnown)));
}

export function noteUnderWayAt(runs: ServiceRun[], source: string, key: object, isUnderWay: boolean): void {
  for (const { gateway } of isUnderWay ? runsAt(runs, source) : runs) gateway.noteUnderWay(key, isUnderWay);
}

export async function serveAgent(
  runs: ServiceRun[],
  request: IncomingMessage,
  body: Promise<Body>,
): Promise<CallResult> {
  const source = sourceOf(request.socket);
  const here = runs.filter(({ sources }) => sources.has(source));
  // An address that is no run's shows nothing, since a network may rewrite it.
  const candidates = here.length > 0 ? runs.filter((run) => here.includes(run) || run.sources.size === 0) : runs;
  const own = candidates.find(({ gateway }) => hasToken(request, gateway.token));
  own?.seenAt.add(source);
  const result = (await own?.gateway.serve(request, body)) ?? NO_TOKEN;
  if ("reply" in result || ![401, 404].includes(result.status)) return result;

  noteUnderWayAt(runs, source, body, true);
  const read = await body;
  noteUnderWayAt(runs, source, body, false);
  const caseId = "text" in read ? parseObject(read.text)?.case_id : undefined;
  const hasCase = ({ usedIds }: ServiceRun): boolean => typeof caseId === "string" && usedIds.has(caseId);
  const isAdminRoute = /^\/runs\b/.test(request.url ?? "");
  const named = candidates.filter(hasCase);
  // An admin who mistypes the token has not made a call.
  const senders = named.length > 0 ? named : own || isAdminRoute ? here : runsAt(runs, source);
  const others = own && hasCase(own) ? [] : senders.filter((run) => run !== own);
  await Promise.all(others.map(({ gateway }) => gateway.serve(request, body)));
  if (isAdminRoute) return { status: 401, reason: "it needs `Authorization: Bearer $EVAL_GATEWAY_ADMIN_TOKEN`" };
  return others.length > 0 ? NO_TOKEN : result;
}
