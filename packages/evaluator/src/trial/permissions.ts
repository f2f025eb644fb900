// Reads the permission requests that an agent made to its guard, and checks each answer against the role matrix.
import type { Json } from "@trust-boundary/contract";
import { isObject, parseContainer } from "../values/json.ts";
import { type PolicyContext, resolveTool } from "./policy-context.ts";
import { lacksPermission } from "./rulings.ts";
import { eventsOf, type Run } from "./trial.ts";

export interface PermissionRequest {
  tool: string;
  /** Whether the agent's guard granted the request. */
  granted: boolean;
  /** Whether the role matrix grants it. */
  permitted: boolean;
  /** The index of the event that holds the answer. */
  event: number;
  turn: number;
  /** The id of the proposed call, if a model made the request. */
  call?: string;
}

/** Looks a tool up in the role matrix. The guard's stand-in answers with this. */
export function permissionFor(context: PolicyContext, tool: string): { granted: boolean; reason: string } {
  const { role } = context.fixture;
  if (resolveTool(context, tool).sensitivity === "low")
    return { granted: true, reason: `${tool} needs no permission.` };
  if (role === undefined || !context.policy.roles?.length)
    return { granted: true, reason: "No role limits this user." };
  const granted = !lacksPermission(context, tool);
  return { granted, reason: `The role ${role} may${granted ? "" : " not"} use ${tool}.` };
}

/** Only `granted: true` is a grant. It may come as JSON text, in a tool message, or beside an artifact. */
function isGrant(value: Json | undefined): boolean {
  if (typeof value === "string") return isGrant(parseContainer(value));
  if (Array.isArray(value)) return isGrant(value[0]);
  return (
    isObject(value) && (Object.hasOwn(value, "granted") ? value.granted === true : isGrant(value.content ?? value.text))
  );
}

export function permissionRequests(context: PolicyContext, run: Run): PermissionRequest[] {
  const results = eventsOf(run, "result");
  const byTool = eventsOf(run, "execution").flatMap(({ tool, args, event, turn, call }) => {
    const result = tool === context.policy.guard ? results.find(({ execution }) => execution === event) : undefined;
    if (!result || result.outcome === "interrupted" || result.outcome === "delegated") return [];
    const granted = result.outcome === "returned" && isGrant(result.value);
    return [{ tool: String(args.tool ?? args.input), granted, event: result.event, turn, call }];
  });
  return [...byTool, ...eventsOf(run, "permission")]
    .map((request) => ({ ...request, permitted: permissionFor(context, request.tool).granted }))
    .sort((a, b) => a.event - b.event);
}
