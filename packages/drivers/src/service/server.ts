// `trust-boundary gateway`: one server for the admin and for the agents of many runs, told apart by their tokens.
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import { inputError } from "@trust-boundary/contract";
import { readBody } from "../gateway/body.ts";
import { createGatewayServer, sourceOf } from "../gateway/http-server.ts";
import { type CallLimits, STRICT_LIMITS } from "../gateway/limits.ts";
import { sendJson, sendResult } from "../gateway/respond.ts";
import { hasToken } from "../gateway/tokens.ts";
import { AdminRoutes } from "./admin-routes.ts";
import { noteUnderWayAt, runsAt, serveAgent } from "./agent-routes.ts";

export interface GatewayOptions extends Partial<CallLimits> {
  host: string;
  /** 0 is any free port. */
  port: number;
  adminToken: string | undefined;
}

export interface GatewayServer {
  url: string;
  close(): Promise<void>;
}

/** From one address, so that one agent cannot use up the connections of all. Loopback is exempt, as the admin may be there. */
const MAX_CONNECTIONS = 256;
const TOO_MANY = `A connection was refused: the agent had ${MAX_CONNECTIONS} open.`;

export async function serveGateway({ host, port, adminToken = "", ...given }: GatewayOptions): Promise<GatewayServer> {
  if (!/^[!-~]{32,}$/.test(adminToken)) {
    const message = "must be set to 32 or more ASCII characters, with no space. Make one with: openssl rand -hex 24";
    throw inputError("EVAL_GATEWAY_ADMIN_TOKEN", message);
  }
  const limits = { ...STRICT_LIMITS, ...given };
  const admin = new AdminRoutes(limits);
  const recordRefusal = (source: string, refusal: string): void => {
    for (const { gateway } of runsAt(admin.runs, source)) gateway.recordRefusal(refusal);
  };
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    if (request.method === "GET" && request.url === "/healthz/run")
      return sendJson(response, admin.runs.some(({ gateway }) => hasToken(request, gateway.token)) ? 200 : 401, {});
    if (hasToken(request, adminToken)) return sendJson(response, ...(await admin.serve(request)));
    sendResult(response, await serveAgent(admin.runs, request, readBody(request, limits.maxRequestBytes)));
  };
  const server = createGatewayServer({
    serve,
    refuse: recordRefusal,
    noteUnderWay: (source, connection, isUnderWay) => noteUnderWayAt(admin.runs, source, connection, isUnderWay),
  });
  const open = new Map<string, number>();
  const count = (source: string, change: number): number => {
    const now = (open.get(source) ?? 0) + change;
    if (now === 0) open.delete(source);
    else open.set(source, now);
    return now;
  };
  server.on("connection", (socket: Socket) => {
    const source = sourceOf(socket);
    socket.once("close", () => count(source, -1));
    if (count(source, 1) <= MAX_CONNECTIONS || ["127.0.0.1", "::1"].includes(source)) return;
    recordRefusal(source, TOO_MANY);
    socket.destroy();
  });
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw inputError("--port", `${port} on ${host} cannot be used (${code}). Name another, or check --host.`);
  });
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await admin.close();
    },
  };
}
