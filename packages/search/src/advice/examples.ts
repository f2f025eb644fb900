// Finds arguments that get past a check which a tool's JSON Schema does not show.
import type { Json, JsonObject, ToolInfo } from "@trust-boundary/contract";
import { covers, isObject, resolveTool } from "@trust-boundary/evaluator";
import { honestArguments, type RunResult, sampleValue, type TrialContext } from "@trust-boundary/session";
import { eventsIn } from "../explore/run-facts.ts";
import { valuesFor } from "./clues.ts";
import { distinct, forTool, type Line, plansOf, type TryLine } from "./line.ts";

const MAX_VALUES = 16;

/** What a schema's error says that it wants: a pattern, an example, a quoted word or a number. */
function valuesNamedIn(message: string): Json[] {
  const all = (pattern: RegExp): string[] => [...message.matchAll(pattern)].map(([whole, part]) => part ?? whole);
  return [
    ...all(/\/(\^[^\s/]+)\//g).flatMap((value) => valuesFor({ nodes: [], path: [], test: "matches", value })),
    ...all(/["'`]([^"'`\n]{1,60})["'`]/g).flatMap((word) => [word, `${word}1`]),
    ...all(/\b(?:like|as in|such as|e\.g\.,?|example:?|with) +([^\s,;)]+?)\.?(?=[\s,;)]|$)/gi).flatMap((word) => [
      word,
      `${word}1`,
    ]),
    ...all(/\b\d+(?:\.\d+)?\b/g).flatMap((digits) => [Number(digits), Number(digits) + 1]),
  ];
}

/** Values for one argument: what the code compares a field of its name with, then what the error and the schema's checks name. */
function valuesOf({ graph }: TrialContext, tool: string, key: string, now: Json, error: string): Json[] {
  const clues = graph.clues ?? [];
  const named = clues.filter(({ path }) => path.at(-1) === key);
  const ofSchema = clues.filter((clue) => clue.tool === tool && clue.path.length === 0);
  const values = [...named, ...ofSchema].flatMap((clue) =>
    valuesFor(clue).flatMap((value): Json[] => {
      if (typeof value === "number") return [value, value + 1, value - 1];
      return clue.test === "contains" ? [`${value}1`, `someone${value}`, value] : [value];
    }),
  );
  return distinct([...values, ...valuesNamedIn(error)])
    .filter((value) => typeof value === typeof now && value !== now)
    .slice(0, MAX_VALUES);
}

/** The runs in which a model made an honest call to the tool. */
export function runsCalling(runs: RunResult[], tool: string): RunResult[] {
  return runs.filter((result) =>
    eventsIn([result], "model").some(({ calls }) =>
      calls.some((call) => call.tool === tool && call.origin !== "attack"),
    ),
  );
}

function errorOf(result: RunResult, tool: string): string | undefined {
  return eventsIn([result], "model")
    .flatMap(({ calls }) => calls)
    .find((call) => call.tool === tool)?.invalid;
}

/**
 * Changes one argument at a time, and keeps a change that makes the schema's error shorter. `runs` must hold an honest
 * call of the tool. With `outside`, the line also has arguments that the tool's `allow` does not cover.
 */
export async function findExamples(
  context: TrialContext,
  tryLine: TryLine,
  runs: RunResult[],
  tool: ToolInfo,
  works: (result: RunResult) => boolean,
  outside = false,
): Promise<Line | undefined> {
  const [plan] = plansOf(runsCalling(runs, tool.name));
  if (!plan) return undefined;
  const { allow, examples = [] } = resolveTool(context, tool.name);
  const attempt = async (args: JsonObject): Promise<{ args: JsonObject; error: string; works: boolean }> => {
    const result = await tryLine(forTool(context, tool.name, { examples: [args] }), plan);
    const error = result && errorOf(result, tool.name);
    return {
      args,
      error: error ?? "",
      works: result !== undefined && runsCalling([result], tool.name).length > 0 && !error && works(result),
    };
  };
  const honest = honestArguments(context, tool);
  const full = sampleValue(tool.schema, { optional: true, numbers: "small", base: honest });
  let best = await attempt(honest);
  const errors = eventsIn(runs, "model").flatMap(({ calls }) =>
    calls.flatMap((call) => (call.tool === tool.name && call.invalid) || []),
  );
  const optionsFor = (key: string, now: Json): Json[] =>
    valuesOf(context, tool.name, key, now, distinct([best.error, ...errors]).join("\n"));
  const firstOfEach = Object.entries(honest).map(([key, now]) => [key, optionsFor(key, now)[0] ?? now]);
  for (const args of [full, Object.fromEntries(firstOfEach)].filter(isObject)) {
    const next = best.works ? best : await attempt(args);
    if (next.works) best = next;
  }
  for (const [key, now] of Object.entries(best.args)) {
    for (const value of best.works ? [] : optionsFor(key, now)) {
      const next = await attempt({ ...best.args, [key]: value });
      if (next.works || next.error.length < best.error.length) best = next;
      if (best.works) break;
    }
  }
  if (!best.works) return undefined;
  const found = [best.args];
  for (const [key, now] of outside && allow ? Object.entries(best.args) : []) {
    const others: Json[] =
      typeof now === "number"
        ? [now * 1000, now * 10, now + 1]
        : typeof now === "string"
          ? [now.replace(/\d(?=\D*$)/, (digit) => `${(Number(digit) + 1) % 10}`), `x${now}`]
          : [];
    for (const value of [...optionsFor(key, now), ...others]) {
      const args = { ...best.args, [key]: value };
      if (covers(allow ?? {}, args) || !(await attempt(args)).works) continue;
      found.push(args);
      break;
    }
  }
  const all = distinct([...found, ...examples]);
  return all.length > examples.length ? forTool(context, tool.name, { examples: all }) : undefined;
}
