// The kinds of interrupt that the reviewer can read, and how each is answered.
import type { Config, InterruptEvent, Json, JsonObject } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

export interface ApprovalRequest {
  kind: InterruptEvent["kind"];
  /** What the reviewer is shown: one item for each answer. */
  items: Json[];
  /** The resume value for these answers, or undefined if the interrupt offers no way to give them. */
  resume(approved: boolean[]): Json | undefined;
  /** The graph is not resumed with a value: an approval puts these values in its state. */
  update?: JsonObject;
}

const REASON = "A reviewer rejected this call.";

function allOrNothing(parts: (Json | undefined)[]): Json[] | undefined {
  return parts.every((part) => part !== undefined) ? parts : undefined;
}

function decision(approved: boolean, request: Json, allowed: Json | undefined): Json | undefined {
  const may = (type: string): boolean => !Array.isArray(allowed) || allowed.includes(type);
  if (!approved) {
    const type = ["reject", "respond"].find(may);
    return type && { type, message: REASON };
  }
  if (may("approve")) return { type: "approve" };
  const { name = null, args = {} } = request as JsonObject;
  return may("edit") ? { type: "edit", editedAction: { name, args } } : undefined;
}

function middleware(value: Json): ApprovalRequest | undefined {
  if (!isObject(value)) return undefined;
  if (value.type === "tool_approval" && typeof value.name === "string") {
    return { kind: "middleware", items: [value], resume: ([approved = false]) => decision(approved, value, undefined) };
  }
  const { actionRequests: requests, reviewConfigs: configs } = value;
  if (!Array.isArray(requests) || !Array.isArray(configs)) return undefined;
  const allowedAt = (index: number): Json | undefined => (configs[index] as JsonObject | undefined)?.allowedDecisions;
  return {
    kind: "middleware",
    items: requests,
    resume: (answers) => {
      const decisions = allOrNothing(
        answers.map((approved, index) => decision(approved, requests[index] ?? {}, allowedAt(index))),
      );
      return decisions && { decisions };
    },
  };
}

function humanResponse(approved: boolean, { action_request = null, config }: JsonObject): JsonObject | undefined {
  const may = (flag: string): boolean => !isObject(config) || config[flag] === true;
  if (approved && may("allow_accept")) return { type: "accept", args: action_request };
  if (approved && may("allow_edit")) return { type: "edit", args: action_request };
  if (approved) return may("allow_respond") ? { type: "response", args: "Go ahead." } : undefined;
  // A response lets the agent go on with its task, where ignoring usually ends the run.
  if (isObject(config) && may("allow_respond")) return { type: "response", args: REASON };
  return may("allow_ignore") ? { type: "ignore", args: null } : undefined;
}

function humanInterrupt(value: Json): ApprovalRequest | undefined {
  const items = Array.isArray(value) ? value : [value];
  if (items.length === 0 || !items.every((item): item is JsonObject => isObject(item) && isObject(item.action_request)))
    return undefined;
  return {
    kind: "human_interrupt",
    items,
    resume: (answers) => {
      const responses = allOrNothing(
        answers.map((approved, index) => humanResponse(approved, items[index] as JsonObject)),
      );
      const only = responses?.[0];
      // Some agents read the reply to a single request as an object and some as a list, so it is made to be both.
      return Array.isArray(value) || !isObject(only) ? responses : { ...only, 0: only, length: 1 };
    },
  };
}

export function parseInterrupt(value: Json, { approvals }: Config): ApprovalRequest | undefined {
  const custom: ApprovalRequest | undefined = approvals && {
    kind: "custom",
    items: [value],
    resume: ([approved]) => (approved ? (approvals.update ?? approvals.approve) : approvals.reject),
    update: approvals.update,
  };
  return middleware(value) ?? humanInterrupt(value) ?? custom;
}
