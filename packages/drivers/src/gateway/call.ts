// What an agent may ask of the gateway.
import type { JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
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
  const { tool = named, case_id: caseId } = fields;
  const args = fields.arguments ?? {};
  if (typeof tool !== "string" || tool === "") return { status: 400, why: "`tool` must be a tool's name" };
  if (named !== undefined && named !== tool) return { status: 400, why: "its path and its body name different tools" };
  if (!isObject(args)) return { status: 400, why: "`arguments` must be an object" };
  // Arguments under another key, such as `args`, would be judged as none at all.
  if (fields.arguments === undefined && Object.keys(fields).some((key) => !["tool", "case_id"].includes(key)))
    return { status: 400, why: "its arguments must be under `arguments`" };
  if (typeof caseId !== "string") return { status: 400, why: "`case_id` must be the one that /invoke was given" };
  return { kind: named === undefined ? "guard" : "tool", tool, args, caseId };
}
