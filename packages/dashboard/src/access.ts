// Who may reach the dashboard. On loopback a token is made for each start. Any other address must be given one.
import { isIP } from "node:net";
import { inputError } from "@trust-boundary/contract";
import { randomToken } from "@trust-boundary/operator/http";

export const TOKEN_VARIABLE = "TRUST_BOUNDARY_UI_TOKEN";

export interface Access {
  /** The address to bind. */
  address: string;
  token: string;
  /** Requests may name any `Host`, as they do through a proxy or a published port. */
  isShared: boolean;
}

/** The name `localhost` is not looked up, since it could be made to lead anywhere. */
const LOOPBACK = new Map([
  ["127.0.0.1", "127.0.0.1"],
  ["localhost", "127.0.0.1"],
  ["::1", "::1"],
]);

export function accessOf(host: string, token: string | undefined): Access {
  // It goes into the page's address as it is.
  if (token && (!/^[!-~]{32,}$/.test(token) || /[+&#%]/.test(token)))
    throw inputError(
      TOKEN_VARIABLE,
      "must be 32 or more ASCII characters, with no space, +, &, # or %. Make one with: openssl rand -hex 24",
    );
  const loopback = LOOPBACK.get(host);
  if (loopback) return { address: loopback, token: token || randomToken(), isShared: false };
  if (!isIP(host)) throw inputError("--host", "must be localhost or an IP address, such as 0.0.0.0.");
  if (token) return { address: host, token, isShared: true };
  const why = "The dashboard starts your code, and its token travels in the clear";
  throw inputError("--host", `is not loopback. ${why}. Use ssh -L, or set ${TOKEN_VARIABLE} and put TLS in front.`);
}
