// What an agent may ask of the gateway.
import type { JsonObject } from "@trust-boundary/contract";
import { isGatewayCall } from "@trust-boundary/contract/internal";
import { AN_OBJECT, type Body, parseObject } from "./body.ts";
import { MAX_CALL_BYTES } from "./limits.ts";

export interface Call {
  kind: "guard" | "tool";
  tool: string;
  args: JsonObject;
  caseId: string;
}

export interface Refusal {
  status: number;
  why: string;
}

/** The reason for a refusal, by the JSON Pointer of the value that the schema rejects. */
const FAULTS: Record<string, string> = {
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

export function callOf(method: string, path: string, body: Body): Call | Refusal {
  const inPath = /^\/tools\/(.+)$/.exec(path)?.[1];
  if (method !== "POST" || (inPath === undefined && path !== "/guard/check"))
    return { status: 404, why: "the gateway has only POST /guard/check and POST /tools/{name}" };
  if ("fault" in body) {
    return body.fault === "too large"
      ? { status: 413, why: `its body is over ${MAX_CALL_BYTES} bytes` }
      : { status: 400, why: "its body was cut short" };
  }
  const fields = parseObject(body.text);
  if (!fields) return { status: 400, why: `its body must be ${AN_OBJECT}` };
  const named = inPath && decoded(inPath);
  // A missing field becomes null, so that its error points at the field and not at the whole body.
  const call = { tool: named ?? null, case_id: null, ...fields } as JsonObject;
  if (named !== undefined && typeof call.tool === "string" && ![named, ""].includes(call.tool))
    return { status: 400, why: "its path and its body name different tools" };
  if (!isGatewayCall(call)) {
    const pointer = isGatewayCall.errors?.[0]?.instancePath ?? "";
    return { status: 400, why: FAULTS[pointer] ?? "its arguments must be under `arguments`" };
  }
  return {
    kind: named === undefined ? "guard" : "tool",
    tool: call.tool,
    args: call.arguments ?? {},
    caseId: call.case_id,
  };
}
