import { inputError, loadOptional } from "@trust-boundary/contract";
import { loadEncoder, OTLP_PACKAGES } from "./encoder.ts";
import { langfuseTarget } from "./langfuse.ts";
import { spanSender } from "./otlp.ts";
import { encodingAdviceIn, formatIn, headersIn, timeoutSecondsIn } from "./otlp-settings.ts";
import type { Target } from "./target.ts";

/** The value is never quoted in an error, since an address may hold a key. */
function endpointOf(to: string, flag: string): URL {
  if (!/^https?:\/\//i.test(to) || !URL.canParse(to))
    throw inputError(flag, 'must be "langfuse", or an OTLP address such as http://localhost:4318/v1/traces.');
  const url = new URL(to);
  if (url.username || url.password) {
    const message = "has credentials in its address. Put them in OTEL_EXPORTER_OTLP_HEADERS, as authorization=...";
    throw inputError(flag, message);
  }
  if (url.pathname === "/") url.pathname = "/v1/traces";
  return url;
}

/** Checks the address, the keys and the packages, and opens no connection. `flag` is where the user gave `to`. */
export async function openTarget(to: string, flag: string, env: NodeJS.ProcessEnv): Promise<Target> {
  const timeoutSeconds = timeoutSecondsIn(env);
  if (to.toLowerCase() === "langfuse") return langfuseTarget(env, timeoutSeconds);
  const [url, headers, format] = [endpointOf(to, flag), headersIn(env), formatIn(env)];
  const encoder = await loadOptional("Export to OTLP", OTLP_PACKAGES, () => loadEncoder(format));
  // A server may echo a token without the `Bearer` before it.
  const tokens = Object.values(headers).map((value) => value.replace(/^\S+\s+/, ""));
  return {
    name: `${url.origin}${url.pathname}`,
    secrets: [url.search.slice(1), ...url.searchParams.values(), ...tokens],
    timeoutSeconds,
    encodingAdvice: encodingAdviceIn(env),
    sendSpans: spanSender(url, headers, encoder),
  };
}
