import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { TaskSupervisor } from "@trust-boundary/guard/task";
import { randomToken, tokenChecker } from "./http/tokens.ts";
import { routesFor } from "./routes.ts";

export interface OperatorOptions {
  /** The operator's token, of 32 characters or more. By default a random one is made. */
  token?: string;
  /** The operator's name in the journal. The default is `operator`. */
  actor?: string;
  /** A token for each reader's name. A reader gets only the redacted status. */
  readers?: Record<string, string>;
  /** By default, any free port. */
  port?: number;
}

export interface OperatorServer {
  /** The address of the task's routes, which is what `SIDECAR_ENDPOINT` takes. */
  endpoint: string;
  token: string;
  /** The Control Room's address, with the operator's token in its fragment. */
  controlRoom: string;
  /** Calls that wait for an answer are told to replan. */
  close(): Promise<void>;
}

/** How long `close` lets requests finish. The answer to a stop is often still on its way when the agent has ended. */
const CLOSE_GRACE_MS = 1000;

/** Serves one task on 127.0.0.1. Until it is closed, a call that needs a person waits for the operator. */
export async function serveOperator(task: TaskSupervisor, options: OperatorOptions = {}): Promise<OperatorServer> {
  const { token = randomToken(), actor = "operator", readers = {}, port = 0 } = options;
  if (typeof task?.attend !== "function")
    throw new TypeError("serveOperator: pass what superviseTask returned, not a delegated supervisor.");
  if (typeof actor !== "string" || actor.trim() === "") throw new TypeError("serveOperator: actor must be a name.");
  // Node would take text as the path of a socket.
  if (!Number.isInteger(port)) throw new TypeError("serveOperator: port must be a whole number.");
  const { fetch } = routesFor(task, actor, tokenChecker(token, readers));
  // By default the adapter replaces the global Request and Response, which the agent's own code uses.
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, "127.0.0.1"), "listening");
  const leave = task.attend();
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}/tasks/${task.task}`;
  return {
    endpoint,
    token,
    controlRoom: `${endpoint}#token=${encodeURIComponent(token)}`,
    async close(): Promise<void> {
      leave();
      const timer = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
      await new Promise((closed) => server.close(closed));
      clearTimeout(timer);
    },
  };
}
