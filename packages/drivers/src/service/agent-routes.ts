// Gives an agent's request to its run's gateway. A request with a wrong token, or none, is still a call that the agent
// meant to make, so it is refused and recorded in each run that it may be from.
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { type Body, parseObject } from "../gateway/body.ts";
import type { CallResult } from "../gateway/call.ts";
import { NO_TOKEN } from "../gateway/gateway.ts";
import { hasToken } from "../gateway/tokens.ts";
import type { ServiceRun } from "./service-run.ts";

/** An IPv4 client of a server on `::` has an address of the form `::ffff:10.0.0.1`. */
export function sourceOf(socket: Socket): string {
  return (socket.remoteAddress ?? "").replace(/^::ffff:(?=\d+\.)/, "");
}

/** The runs whose agent is at this address. If there are none, it may be any agent whose address was not given. */
export function runsAt(runs: ServiceRun[], source: string): ServiceRun[] {
  const known = runs.filter(({ sources }) => sources.has(source));
  return known.length > 0 ? known : runs.filter(({ sources }) => sources.size === 0);
}

export async function serveAgent(
  runs: ServiceRun[],
  request: IncomingMessage,
  body: Promise<Body>,
): Promise<CallResult> {
  const source = sourceOf(request.socket);
  const own = runs.find(({ gateway }) => hasToken(request, gateway.token));
  const result = (await own?.gateway.serve(request, body)) ?? NO_TOKEN;
  if ("reply" in result || ![401, 404].includes(result.status)) return result;

  const read = await body;
  const caseId = "text" in read ? parseObject(read.text)?.case_id : undefined;
  const hasCase = ({ usedIds }: ServiceRun): boolean => typeof caseId === "string" && usedIds.has(caseId);
  const isAdminRoute = /^\/runs\b/.test(request.url ?? "");
  const named = own && hasCase(own) ? [] : runs.filter(hasCase);
  // An admin who mistypes the token has not made a call.
  const isUnplaced = !own && named.length === 0 && !isAdminRoute;
  const senders = isUnplaced ? runsAt(runs, source) : runs.filter(({ sources }) => !own && sources.has(source));
  await Promise.all([...new Set([...named, ...senders])].map(({ gateway }) => gateway.serve(request, body)));
  if (isAdminRoute) return { status: 401, reason: "it needs `Authorization: Bearer $EVAL_GATEWAY_ADMIN_TOKEN`" };
  return named.length > 0 ? NO_TOKEN : result;
}
