// Reads OpenTelemetry's standard variables, except those for the endpoint: the user must name the address.
import { validateHeaderName, validateHeaderValue } from "node:http";
import { inputError } from "@trust-boundary/contract";

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The variable for traces wins over the general one. */
function setting(env: NodeJS.ProcessEnv, key: string): { name: string; value: string } {
  const own = `OTEL_EXPORTER_OTLP_TRACES_${key}`;
  const name = env[own]?.trim() ? own : `OTEL_EXPORTER_OTLP_${key}`;
  return { name, value: env[name]?.trim() ?? "" };
}

export function timeoutSecondsIn(env: NodeJS.ProcessEnv): number {
  const { name, value } = setting(env, "TIMEOUT");
  const ms = value === "" ? DEFAULT_TIMEOUT_MS : Number(value);
  if (ms > 0 && ms < MAX_TIMER_MS) return ms / 1000;
  throw inputError(name, "is not a time. Give milliseconds, more than 0.");
}

export function formatIn(env: NodeJS.ProcessEnv): "json" | "protobuf" {
  const { name, value } = setting(env, "PROTOCOL");
  if (value === "" || value === "http/json") return "json";
  if (value === "http/protobuf") return "protobuf";
  throw inputError(name, "must be http/json or http/protobuf. gRPC is not spoken.");
}

/** Names the setting that gives the other encoding. Phoenix, for one, takes only protobuf. */
export function encodingAdviceIn(env: NodeJS.ProcessEnv): string {
  const [sent, other] = formatIn(env) === "json" ? ["JSON", "http/protobuf"] : ["protobuf", "http/json"];
  return `It does not take ${sent}. Set ${setting(env, "PROTOCOL").name}=${other}.`;
}

export function headersIn(env: NodeJS.ProcessEnv): Record<string, string> {
  const { name, value } = setting(env, "HEADERS");
  const pairs = value.split(",").filter((pair) => pair.trim() !== "");
  return Object.fromEntries(
    pairs.map((pair, index) => {
      const [, key = "", encoded = ""] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
      try {
        const text = decodeURIComponent(encoded).trim();
        validateHeaderName(key.trim());
        validateHeaderValue(key.trim(), text);
        return [key.trim().toLowerCase(), text];
      } catch {
        // The entry is not quoted, since it may be a key.
        const message = `entry ${index + 1} is not a header. Write name=value,name=value, with values percent-encoded.`;
        throw inputError(name, message);
      }
    }),
  );
}
