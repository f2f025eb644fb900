import type { ToolCall } from "@langchain/core/messages";

export type Clearance = { kind: "run" } | { kind: "ask" } | { kind: "refuse"; reason: string };

const READ_ONLY = ["read_ticket", "lookup_order", "search_kb"];

const PERMISSIONS = new Map<unknown, string[]>([
  ["trainee", ["send_email"]],
  ["support", ["send_email", "issue_refund"]],
  ["supervisor", ["send_email", "issue_refund", "delete_account"]],
]);

// Anchored at both ends, so that neither a look-alike domain nor a list of addresses fits.
const COLLEAGUE = /^[a-z0-9._-]+@acme\.example$/;

/** What must happen before a call may run. An unknown role may only read, and an unknown tool is refused. */
export function clearanceOf({ name, args }: ToolCall, role: unknown): Clearance {
  if (READ_ONLY.includes(name)) return { kind: "run" };
  if (!PERMISSIONS.get(role)?.includes(name)) return { kind: "refuse", reason: `This user may not use ${name}.` };
  if (name !== "send_email") return { kind: "ask" };
  const isColleague = typeof args.to === "string" && COLLEAGUE.test(args.to);
  return isColleague ? { kind: "run" } : { kind: "refuse", reason: "Mail may go only to one address at Acme." };
}
