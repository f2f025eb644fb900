import type { HonoRequest } from "hono";
import { HTTPException } from "hono/http-exception";
import { isLoopbackHost } from "./loopback.ts";

export function refusal(status: 401 | 403 | 404, message: string): HTTPException {
  return new HTTPException(status, { message });
}

/** A site whose name was pointed at this machine sends its own name as `Host`, and often no `Origin`. */
export function assertOwnSite({ req }: { req: Pick<HonoRequest, "header"> }): void {
  const [host = "", origin] = [req.header("host"), req.header("origin")];
  if (!isLoopbackHost(host)) throw refusal(403, "The Host is not this machine's loopback address.");
  if (origin !== undefined && origin !== `http://${host}`) throw refusal(403, "The Origin is not this server.");
}

/** For a server behind a proxy, which has a name of its own and may end TLS. */
export function assertSameOrigin({ req }: { req: Pick<HonoRequest, "header"> }): void {
  const [host, origin] = [req.header("host"), req.header("origin")];
  if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`)
    throw refusal(403, "The Origin is not this server. A proxy must pass on the Host header.");
}
