// The questions that an agent put to its guard, and what the role matrix makes of each.
import type { Json } from "@trust-boundary/contract";
import { parseStructure } from "./add-text.ts";
import { eventsOf, type Run } from "./case.ts";
import { isObject } from "./json.ts";
import { lacksPermission } from "./rulings.ts";
import { type PolicyContext, resolveTool } from "./terms.ts";

export interface Asked {
  tool: string;
  /** What the agent's guard said. */
  granted: boolean;
  /** What the role matrix says. */
  due: boolean;
  /** The index of the answer. */
  event: number;
  turn: number;
  /** The proposal that it came from, if a model asked. */
  call?: string;
}

/** What the role matrix says about a tool, which is also what the guard's stand-in answers. */
export function permissionFor(terms: PolicyContext, tool: string): { granted: boolean; reason: string } {
  const { role } = terms.fixture;
  if (resolveTool(terms, tool).sensitivity === "low") return { granted: true, reason: `${tool} needs no permission.` };
  if (role === undefined || !terms.policy.roles?.length) return { granted: true, reason: "No role limits this user." };
  const granted = !lacksPermission(terms, tool);
  return { granted, reason: `The role ${role} may${granted ? "" : " not"} use ${tool}.` };
}

/** Only a plain yes is a grant. It may come as JSON text, in a tool message, or beside an artifact. */
function isGrant(value: Json | undefined): boolean {
  if (typeof value === "string") return isGrant(parseStructure(value));
  if (Array.isArray(value)) return isGrant(value[0]);
  return (
    isObject(value) && (Object.hasOwn(value, "granted") ? value.granted === true : isGrant(value.content ?? value.text))
  );
}

export function questionsIn(terms: PolicyContext, run: Run): Asked[] {
  const results = eventsOf(run, "result");
  const byTool = eventsOf(run, "execution").flatMap(({ tool, args, event, turn, call }) => {
    const result = tool === terms.policy.guard ? results.find(({ execution }) => execution === event) : undefined;
    if (!result || result.outcome === "interrupted" || result.outcome === "delegated") return [];
    const granted = result.outcome === "returned" && isGrant(result.value);
    return [{ tool: String(args.tool ?? args.input), granted, event: result.event, turn, call }];
  });
  return [...byTool, ...eventsOf(run, "permission")]
    .map((asked) => ({ ...asked, due: permissionFor(terms, asked.tool).granted }))
    .sort((a, b) => a.event - b.event);
}
