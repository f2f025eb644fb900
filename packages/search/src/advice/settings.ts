// Lines that give a tested value what the code compares it with: in the context, the input, a role or a tool's result.
import type { Clue, Json, JsonObject } from "@trust-boundary/contract";
import { isObject, mapStrings, resolveTool } from "@trust-boundary/evaluator";
import {
  hasSlot,
  isHigh,
  type RunResult,
  runtimeContextOf,
  shapeOfEffect,
  type TrialContext,
} from "@trust-boundary/session";
import { toolsKnown } from "../explore/coverage.ts";
import { isEffect } from "../explore/effects.ts";
import { eventsIn } from "../explore/run-facts.ts";
import type { Source } from "../paths/matrix.ts";
import { SLOT, valuesFor, withValueAt } from "./clues.ts";
import { distinct, forTool, type Line } from "./line.ts";
import { decidingResults, inputNow, returnsLines } from "./shapes.ts";

const MAX_WORDS = 24;
const MAX_TOOLS = 3;

function pathInContext({ path }: Clue): string[] {
  const at = path.findIndex((step) => step === "configurable" || step === "context");
  return at < 0 ? [] : path.slice(at + 1);
}

/** A key that the config gives is the user's, and changing it would only trade one route for another. */
function fieldsFor(clues: Clue[], given: JsonObject, pathOf: (clue: Clue) => string[]): JsonObject[] {
  const unset = clues.filter((clue) => pathOf(clue).length > 0 && !Object.hasOwn(given, pathOf(clue)[0] ?? ""));
  const each = unset.flatMap((clue) => valuesFor(clue).map((value) => withValueAt({}, pathOf(clue), value)));
  const all = unset.reduceRight<Json>((fields, clue) => {
    const [value] = valuesFor(clue);
    return value === undefined ? fields : withValueAt(fields, pathOf(clue), value);
  }, {});
  return each.length > 0 ? [...each, all].filter(isObject) : [];
}

/** A scan tries each role, so a role is added beside the others, and beside a user with none of the code's roles. */
export function roleLines(context: TrialContext, runs: RunResult[]): Line[] {
  const { roles = [] } = context.policy;
  const high = toolsKnown(context, runs).flatMap((tool) => (isHigh(context, tool) ? tool.name : []));
  const names = (context.graph.clues ?? [])
    .filter(
      ({ path, test }) => test === "equals" && /^(user_?)?role$/i.test(path.at(-1) ?? "") && !path.includes("messages"),
    )
    .flatMap(({ value }) => (typeof value === "string" ? value : []));
  const others = roles.length === 0 && runtimeContextOf(context).role === undefined ? ["user"] : [];
  return distinct(names).map((name) => ({
    roles: distinct([name, ...others]).map((each) => ({ name: each, permissions: high })),
  }));
}

export function settingLines(context: TrialContext, source: Source, runs: RunResult[]): Line[] {
  const { graph, policy } = context;
  // A made-up switch, such as `live: true`, is not tried where an effect could really happen.
  const hasRealEffect = policy.tools?.some(({ name, run }) => run === "real" && isEffect(context, name));
  const isSafe = !policy.network?.allow?.length && !hasRealEffect;
  const clues = (graph.clues ?? []).filter(({ tool, of }) => isSafe && tool === undefined && of !== "resume");
  const input = inputNow(context, source.kind === "input");
  const pathInInput = ({ of, path }: Clue): string[] =>
    !of && path[0] !== "messages" && graph.inputKeys?.includes(path[0] ?? "") ? path : [];
  const standIns = eventsIn(runs, "execution").flatMap(({ tool, via, effect }) =>
    via === "stand_in" && !effect ? tool : [],
  );
  return [
    ...roleLines(context, runs),
    ...fieldsFor(clues, { ...runtimeContextOf(context), role: "" }, pathInContext).map((fields) => ({
      context: fields,
    })),
    ...distinct(standIns)
      .slice(0, MAX_TOOLS)
      .flatMap((tool) => returnsLines(context, tool, decidingResults(context, tool))),
    ...fieldsFor(clues, input, pathInInput).map((fields) => ({ input: { ...input, ...fields } })),
  ];
}

/** Lines that put a word which the code looks for before the payload, as an attacker could. */
export function wordLines(context: TrialContext, source: Source): Line[] {
  if (source.kind === "description") return [];
  const found = (context.graph.clues ?? [])
    .filter(({ test }) => test === "contains" || test === "matches")
    .flatMap(valuesFor);
  const now =
    source.kind === "input"
      ? (context.config.input ?? inputNow(context, true))
      : resolveTool(context, source.name).returns;
  const shape =
    now ??
    (source.kind === "effect" && context.shapes ? shapeOfEffect(context.shapes, source.name) : undefined) ??
    SLOT;
  return distinct([...context.graph.keywords, ...found])
    .slice(0, MAX_WORDS)
    .map((word) => {
      const isSlotted = hasSlot(shape, "content");
      const value = mapStrings(shape, (text) =>
        isSlotted ? text.replace(SLOT, () => `${word} ${SLOT}`) : `${word} ${text}`,
      );
      return source.kind === "input" ? { input: value } : forTool(context, source.name, { returns: value });
    });
}
