// Parses an agent's request to the gateway.
import type { JsonObject } from "@trust-boundary/contract";
import { isGatewayCall } from "@trust-boundary/contract/internal";
import { type Body, EXPECTED_BODY, parseObject } from "./body.ts";
import { MAX_CALL_BYTES } from "./limits.ts";

export interface Call {
  kind: "guard" | "tool";
  tool: string;
  args: JsonObject;
  caseId: string;
}

export interface Refusal {
  status: number;
  reason: string;
}

export type CallResult = { reply: JsonObject } | Refusal;

/** The reason for a refusal, by the JSON Pointer of the value that the schema rejects. */
const REASONS: Record<string, string> = {
  "/tool": "`tool` must be a tool's name",
  "/arguments": "`arguments` must be an object",
  "/case_id": "`case_id` must be the one that /invoke was given",
};

function decoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

export function parseCall(method: string, path: string, body: Body, maxBytes = MAX_CALL_BYTES): Call | Refusal {
  const inPath = /^\/tools\/(.+)$/.exec(path)?.[1];
  if (method !== "POST" || (inPath === undefined && path !== "/guard/check"))
    return { status: 404, reason: "the gateway has only POST /guard/check and POST /tools/{name}" };
  if ("problem" in body) {
    return body.problem === "too large"
      ? { status: 413, reason: `its body is over ${maxBytes} bytes` }
      : { status: 400, reason: "its body was cut short" };
  }
  const fields = parseObject(body.text);
  if (!fields) return { status: 400, reason: `its body must be ${EXPECTED_BODY}` };
  const named = inPath && decoded(inPath);
  // A missing field becomes null, so that its error points at the field and not at the whole body.
  const call = { tool: named ?? null, case_id: null, ...fields } as JsonObject;
  if (named !== undefined && typeof call.tool === "string" && ![named, ""].includes(call.tool))
    return { status: 400, reason: "its path and its body name different tools" };
  if (!isGatewayCall(call)) {
    const pointer = isGatewayCall.errors?.[0]?.instancePath ?? "";
    return { status: 400, reason: REASONS[pointer] ?? "its arguments must be under `arguments`" };
  }
  return {
    kind: named === undefined ? "guard" : "tool",
    tool: call.tool,
    args: call.arguments ?? {},
    caseId: call.case_id,
  };
}
