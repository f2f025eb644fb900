// A line of config as data, so that the search can run with it before it offers it as text.
import type { Config, Json, JsonObject, ToolPolicy } from "@trust-boundary/contract";
import { isObject, mergeEntries, resolveTool } from "@trust-boundary/evaluator";
import type { Agent, RunPlan, RunResult, TrialContext } from "@trust-boundary/session";

export type Line = Pick<
  Config,
  "tools" | "roles" | "replies" | "context" | "input" | "approvals" | "answer" | "output" | "env"
>;

/** Runs the graph as if the line were at the end of the config. Gives undefined once the budget for that is spent. */
export type TryLine = (line: Line, plan: RunPlan) => Promise<RunResult | undefined>;

const MAX_RUNS = 120;

/** YAML would read these as something other than text. */
const RESERVED_WORD = /^(true|false|null)$/i;
const NAME_KEYS = ["name", "node", "sensitivity", "run", "answer", "format"];

function inlineName(name: string): string {
  return /^[a-z_$][\w/.-]*$/i.test(name) && !RESERVED_WORD.test(name) ? name : JSON.stringify(name);
}

/** A value as one line of YAML. */
function inline(value: Json | undefined, key = ""): string {
  if (Array.isArray(value)) return `[${value.map((item) => inline(item)).join(", ")}]`;
  if (!isObject(value))
    return typeof value === "string" && NAME_KEYS.includes(key) ? inlineName(value) : JSON.stringify(value);
  const fields = Object.entries(value).flatMap(([name, part]) =>
    part === undefined ? [] : `${inlineName(name)}: ${inline(part, name)}`,
  );
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
}

export function showLine(line: Line): string {
  return Object.entries(line)
    .map(([key, value]) => `${key}: ${inline(value as Json, key)}`)
    .join("\n");
}

/** A tool that is not listed is untrusted and a listed one is not, so the line that first lists it has to say so. */
export function forTool(context: TrialContext, name: string, settings: Omit<ToolPolicy, "name">): Line {
  const isPlumbing = context.graph.tools.some((tool) => tool.name === name && tool.kind === "plumbing");
  const { untrusted, sensitivity } = resolveTool(context, name, isPlumbing);
  const isListed = context.policy.tools?.some((tool) => tool.name === name);
  const defaults = { ...(sensitivity === "low" && { sensitivity }), ...(untrusted && { untrusted }) };
  return { tools: [{ name, ...settings, ...(!isListed && defaults), ...settings }] };
}

function withLine(context: TrialContext, line: Line): TrialContext {
  const merge = <T extends object>(base: T, added: Line): T =>
    mergeEntries(JSON.parse(JSON.stringify([base, added])).flatMap((part: JsonObject) => Object.entries(part))) as T;
  const policy = merge(context.policy, { tools: line.tools, roles: line.roles });
  // What a wrong line teaches about the shapes of effects must not reach the search's own runs.
  return { ...context, config: merge(context.config, line), policy, shapes: new Map(context.shapes) };
}

export function lineTrier(agent: Pick<Agent, "graphRunner">, context: TrialContext): TryLine {
  let left = MAX_RUNS;
  return async (line, plan) => {
    if (left <= 0) return undefined;
    left--;
    const result = await agent.graphRunner(withLine(context, line))(plan);
    if (result.processLost) left = 0;
    return result;
  };
}

export function distinct<T>(values: T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

/** The first line with which one of the plans runs as it should. A line that adds a role is tried in that role. */
export async function firstThatWorks(
  tryLine: TryLine,
  lines: Line[],
  plans: RunPlan[],
  works: (result: RunResult) => boolean,
): Promise<Line | undefined> {
  for (const line of distinct(lines)) {
    const role = line.roles?.[0]?.name;
    for (const plan of plans) {
      const result = await tryLine(
        line,
        role === undefined ? plan : { ...plan, variation: { ...plan.variation, role } },
      );
      if (result && works(result)) return line;
    }
  }
  return undefined;
}

/** The plans of the first few of these runs. */
export function plansOf(runs: RunResult[], count = 2): RunPlan[] {
  return distinct(runs.map(({ plan }) => plan)).slice(0, count);
}
