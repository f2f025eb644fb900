import { inputError } from "@trust-boundary/contract";
import { isLoopbackHost } from "../http/loopback.ts";

/** `refused` is the server's answer to a bad request or token. `unavailable` leaves open whether anything was done. */
export type Reply<Body> = { outcome: "ok"; body: Body } | { outcome: "refused" | "unavailable"; message: string };

export type Send = <Body>(route: string, body?: object) => Promise<Reply<Body>>;

/** Longer than a stop waits for its hooks. */
const TIMEOUT_MS = 30_000;

function endpointIn(text = ""): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" || !/^\/tasks\/[\w.-]{1,128}\/?$/.test(url.pathname))
    throw inputError("SIDECAR_ENDPOINT", "must be a task's address, such as http://127.0.0.1:8765/tasks/ticket-42.");
  if (!isLoopbackHost(url.host))
    throw inputError(
      "SIDECAR_ENDPOINT",
      "must be on loopback, as the token is sent in the clear. Forward the port with ssh -L.",
    );
  return url.origin + url.pathname.replace(/\/$/, "");
}

/** The token comes from the environment because other users of a machine can read a command's arguments. */
export function connect(env: NodeJS.ProcessEnv): Send {
  const endpoint = endpointIn(env.SIDECAR_ENDPOINT);
  const token = env.SIDECAR_OPERATOR_TOKEN ?? "";
  if (!/^[!-~]+$/.test(token))
    throw inputError("SIDECAR_OPERATOR_TOKEN", "must hold the operator's or a reader's token.");
  return async <Body>(route: string, body?: object): Promise<Reply<Body>> => {
    try {
      const response = await fetch(`${endpoint}/${route}`, {
        method: body ? "POST" : "GET",
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
        body: body && JSON.stringify(body),
        redirect: "error",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const answer = (await response.json()) as Body & { error?: string };
      if (response.ok) return { outcome: "ok", body: answer };
      const message = `The server answered ${response.status}: ${answer.error}`;
      return { outcome: response.status < 500 ? "refused" : "unavailable", message };
    } catch (error) {
      const { cause, message } = error as Error & { cause?: Error };
      return { outcome: "unavailable", message: `No answer from ${endpoint}: ${cause?.message || message}` };
    }
  };
}
