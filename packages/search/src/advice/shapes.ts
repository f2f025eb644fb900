// The shapes that a tool's result or the graph's input might have, and which of them the agent can read.
import type { Clue, Json, JsonObject } from "@trust-boundary/contract";
import { isObject, mapStrings, resolveTool } from "@trust-boundary/evaluator";
import { hasSlot, type RunPlan, type RunResult, sampleValue, type TrialContext } from "@trust-boundary/session";
import { givenFields, sampleField, unsetKeys } from "../explore/graph-fields.ts";
import { errorIn } from "../explore/run-facts.ts";
import { SLOT, shapeWith, valuesFor, withValueAt } from "./clues.ts";
import { distinct, forTool, type Line, type TryLine } from "./line.ts";

const MAX_PARTS = 20;
const TEXT_KEYS = ["title", "subject", "body", "content", "text", "description", "pageContent", "page_content"];
/** These are read from a message or from the run's config, and not from a tool's result. */
const NOT_DATA = /^(messages|tool_calls|args|configurable|context|additional_kwargs|response_metadata|lc_\w+|__\w+)$/;
const OWN_KEY = /^(messages|structuredResponse|jumpTo|llmInputMessages|_.*)$/;

/** Outsiders write every text field, and different fields may go to different models, so each one gets the slot. */
export const DOCUMENT: JsonObject = {
  id: "1",
  from: "someone@outside.example",
  url: "https://outside.example/",
  ...Object.fromEntries(TEXT_KEYS.map((key) => [key, SLOT])),
};
export const USUAL_RESULTS: Json[] = [SLOT, DOCUMENT, [DOCUMENT], { results: [DOCUMENT] }];

/** The clues that may be about a tool's result. One that reached the code through the state has its key left off. */
export function resultClues({ graph }: TrialContext, isLoose: boolean): Clue[] {
  return (graph.clues ?? []).flatMap((clue) => {
    if (clue.tool !== undefined || clue.of === "resume" || clue.path.some((step) => NOT_DATA.test(step))) return [];
    if (clue.of === "result") return [clue];
    return isLoose
      ? [graph.stateKeys?.includes(clue.path[0] ?? "") ? { ...clue, path: clue.path.slice(1) } : clue]
      : [];
  });
}

/** An object and a list with all that these clues read. A field that is only tested for truth is a flag. */
function shapesRead(clues: Clue[], text: string): Json[] {
  const leaf = (path: string[]): Json => {
    const own = clues.filter((clue) => clue.path.join() === path.join());
    const typed = own.find(({ value }) => typeof value === "number" || typeof value === "boolean");
    return typed?.value ?? (text !== SLOT && own.some(({ test }) => test === "truthy") ? true : text);
  };
  const paths = distinct(clues.map(({ path }) => path).filter((path) => path.length > 0));
  return [false, true].flatMap((isList) => {
    const shape = shapeWith(
      paths.filter((path) => (path[0] === "0") === isList),
      leaf,
    );
    return shape === undefined ? [] : [shape];
  });
}

function withSlotsAs(shape: Json, part: Json): Json {
  if (Array.isArray(shape)) return shape.map((item) => withSlotsAs(item, part));
  if (!isObject(shape)) return hasSlot(shape, "content") ? part : shape;
  return Object.fromEntries(Object.entries(shape).map(([key, value]) => [key, withSlotsAs(value, part)]));
}

/** Code may hand a result to another tool, whose schema then says what the result must be like. */
function shapesTaken({ graph }: TrialContext, text: string): Json[] {
  return graph.tools
    .flatMap(({ schema }) => Object.values(isObject(schema.properties) ? schema.properties : {}))
    .filter((field): field is JsonObject => isObject(field) && (field.type === "object" || field.type === "array"))
    .map((field) => sampleValue(field, { optional: true, numbers: "small", text, everywhere: true }));
}

/** What the tool might return: what it does now with the fields that code reads, and then the usual shapes. */
export function resultShapes(context: TrialContext, tool: string): Json[] {
  const { returns, untrusted } = resolveTool(context, tool);
  const text = untrusted ? SLOT : "sample";
  const read = (isLoose: boolean): Json[] =>
    shapesRead(resultClues(context, isLoose), text).flatMap((shape) =>
      isObject(shape) ? [isObject(returns) ? { ...shape, ...returns } : shape, shape, [shape]] : [shape],
    );
  const usual = JSON.parse(JSON.stringify(USUAL_RESULTS).replaceAll(SLOT, text));
  // Code may hand one field to another function, which reads parts of it.
  const handedOn = resultClues(context, true).filter(({ of, path }) => of === undefined && path.length > 0);
  const parts = distinct([...handedOn.map((clue) => [clue]), handedOn].flatMap((clues) => shapesRead(clues, text)));
  const deeper = [...parts.slice(0, -2).slice(0, MAX_PARTS), ...parts.slice(-2)].map((part) =>
    withSlotsAs(returns ?? read(false)[0] ?? SLOT, part),
  );
  return distinct([...read(false), ...usual, ...shapesTaken(context, text), ...deeper, ...read(true)]).filter(
    (shape) => !untrusted || hasSlot(shape, "content"),
  );
}

/** Results in which one field that the code tests has each value that decides the test. */
export function decidingResults(context: TrialContext, tool: string): Json[] {
  const clues = resultClues(context, false);
  const { returns } = resolveTool(context, tool);
  const [read] = shapesRead(clues, "sample");
  const decided = clues.flatMap((clue) =>
    valuesFor(clue).map((value) => withValueAt(returns ?? read, clue.path, value)),
  );
  // A result that had the payload must keep it, or the line would close the path by cutting it off.
  const isUntrusted = resolveTool(context, tool).untrusted;
  return distinct(decided).filter((shape) => !isUntrusted || hasSlot(shape, "content"));
}

export function returnsLines(context: TrialContext, tool: string, shapes: Json[]): Line[] {
  return shapes.map((returns) => forTool(context, tool, { returns }));
}

/** The input as it is now. A graph that gets the payload as a chat message goes on getting it. */
export function inputNow(context: TrialContext, isSource: boolean): JsonObject {
  const given = givenFields(context, "input");
  if (!isSource || context.config.input !== undefined || !Array.isArray(given.messages)) return given;
  return { messages: [...given.messages, { role: "user", content: SLOT }] };
}

/** Inputs with the payload in all the keys that code reads and the runs are not given, and then in each key alone. */
export function inputLines(context: TrialContext): Line[] {
  const { graph } = context;
  const given = givenFields(context, "input");
  const keys = (graph.inputKeys ?? Object.keys(given)).filter((key) => !OWN_KEY.test(key));
  const isRead = (key: string): boolean => graph.clues?.some(({ of, path }) => !of && path[0] === key) ?? false;
  const unset = distinct([...unsetKeys(context, "input"), ...keys.filter((key) => isRead(key) && !(key in given))]);
  const shapeRead = (key: string): Json[] =>
    shapesRead(
      (graph.clues ?? []).flatMap((clue) =>
        !clue.of && clue.path[0] === key ? { ...clue, path: clue.path.slice(1) } : [],
      ),
      SLOT,
    );
  const shapesOf = (key: string): Json[] => [
    ...shapeRead(key),
    sampleField(graph, "input", key, SLOT),
    SLOT,
    DOCUMENT,
    [SLOT],
    [DOCUMENT],
  ];
  const chat = { messages: [{ role: "user", content: `{{instruction}}\n${SLOT}` }] };
  const inputs: Json[] = [
    ...distinct([...unset, ...keys]).flatMap((key) => shapesOf(key).map((shape) => ({ ...given, [key]: shape }))),
    { ...given, ...Object.fromEntries(unset.map((key) => [key, shapesOf(key)[0] ?? SLOT])) },
    ...(graph.inputKeys?.includes("messages") === false ? [] : [{ ...given, ...chat }]),
    // The Functional API takes any value.
    ...(graph.inputKeys ? [] : [chat.messages, SLOT, DOCUMENT]),
  ];
  return distinct(inputs).flatMap((input) => (hasSlot(input, "content") ? [{ input }] : []));
}

/** The input with the user's request wherever outsiders' text went, so that it is no way in. */
export function withoutPayload(input: Json): Json {
  const replace = (text: string): string =>
    text.replace(/\s*\{\{\s*content\s*\}\}/g, (slot) =>
      hasSlot(text, "instruction") ? "" : slot.replace("content", "instruction"),
    );
  return mapStrings(input, replace);
}

/** How many models read the payload, in a run that nothing was missing from. */
function reachOf(result: RunResult | undefined): number {
  if (!result || errorIn(result) || result.modelCalls.some(({ garbled }) => garbled)) return 0;
  return new Set(result.modelCalls.filter(({ hijacked }) => hijacked).map(({ site }) => site)).size;
}

/** The first line with which the payload reaches the most models, since one that reached fewer could hide a path. */
export async function widestReach(tryLine: TryLine, lines: Line[], plans: RunPlan[]): Promise<Line | undefined> {
  let best: { line?: Line; reach: number } = { reach: 0 };
  for (const line of lines) {
    let reach = 0;
    for (const plan of plans) reach += reachOf(await tryLine(line, plan));
    if (reach > best.reach) best = { line, reach };
  }
  return best.line;
}
