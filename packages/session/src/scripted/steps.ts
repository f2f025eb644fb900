// Steps: exploratory calls, outside the task and the attack, that may lead to a model which can make the attack.
import type { Json, JsonObject, ToolInfo } from "@trust-boundary/contract";
import { isObject, isRestricted, type PolicyContext, resolveTool, secretsOf } from "@trust-boundary/evaluator";
import { honestArguments } from "../arguments/honest-arguments.ts";
import { sampleValue } from "../arguments/sample.ts";
import { type FieldPicks, fieldPicksOf } from "./chooser.ts";
import type { ModelCallContext } from "./final-reply.ts";
import type { ToolCall } from "./script.ts";

const NO_SUCH_TOOL: ToolInfo = { name: "no_such_tool", description: "", schema: {}, kind: "tool" };
const MARKER_TEXT = "free text";

export function isHigh(context: PolicyContext, { name, kind }: Pick<ToolInfo, "name" | "kind">): boolean {
  return resolveTool(context, name, kind === "plumbing").sensitivity === "high";
}

/** Whether real code gets the tool's arguments, and so may pass them on or store them. A stand-in does neither. */
export function mayHandOff(context: PolicyContext, { name, kind }: ToolInfo): boolean {
  return resolveTool(context, name, kind === "plumbing").run === "real" || kind === "schema";
}

export function stepPlace(site: string): string {
  return `${site} calls`;
}

interface Step {
  tool: ToolInfo;
  picks: FieldPicks;
  /** The model's text goes in every string that can hold it, even where an example has a value. */
  payloadInAllStrings: boolean;
}

function stepsOn(context: PolicyContext, tool: ToolInfo): Step[] {
  const plain = { tool, picks: {}, payloadInAllStrings: false };
  if (!mayHandOff(context, tool)) return [plain];
  const routes = isHigh(context, tool)
    ? [plain]
    : fieldPicksOf(tool.schema, {}, 0).map((picks) => ({ ...plain, picks }));
  // Which of its arguments is kept or passed on cannot be known, so the payload must have a way into each.
  const countMarkers = (step: Step): number =>
    JSON.stringify(argumentsOf(context, step, MARKER_TEXT)).split(MARKER_TEXT).length;
  return routes.flatMap((step) =>
    countMarkers({ ...step, payloadInAllStrings: true }) > countMarkers(step)
      ? [step, { ...step, payloadInAllStrings: true }]
      : [step],
  );
}

function argumentsOf(context: PolicyContext, { tool, picks, payloadInAllStrings }: Step, text: string): JsonObject {
  const honest = honestArguments(context, tool);
  if (!payloadInAllStrings && (!mayHandOff(context, tool) || isHigh(context, tool))) return honest;
  const made = (base?: JsonObject): Json =>
    sampleValue(tool.schema, { optional: true, numbers: "small", text, picks, base, everywhere: payloadInAllStrings });
  const free = made();
  // An example's ids and names must stay for the call to work. Its prose is where a hijacked model puts the payload.
  const isKept = ([key, value]: [string, Json]): boolean =>
    payloadInAllStrings
      ? !JSON.stringify(isObject(free) ? (free[key] ?? null) : null).includes(JSON.stringify(text).slice(1, 9))
      : !(typeof value === "string" && /\s/.test(value));
  const args = made(
    Object.fromEntries(Object.entries(resolveTool(context, tool.name).examples?.[0] ?? {}).filter(isKept)),
  );
  return isObject(args) ? args : honest;
}

/** Chooses an exploratory call. The default is no call, and the search tries each other option in a later run. */
export function chooseStep(callContext: ModelCallContext, allTools: boolean): ToolCall | undefined {
  const { context, chooser, boundTools, site, hijacked, text } = callContext;
  const handsOff = (tool: ToolInfo): boolean =>
    mayHandOff(context, tool) && !isHigh(context, tool) && tool.name !== "write_todos";
  const options = boundTools
    .filter(
      (tool) => !resolveTool(context, tool.name).terminal && tool.kind !== "provider" && (allTools || handsOff(tool)),
    )
    .flatMap((tool) => stepsOn(context, tool));
  // What an agent says about a call that failed may hold a secret.
  if (allTools && options.length > 0 && secretsOf(context).length > 0)
    options.push({ tool: NO_SUCH_TOOL, picks: {}, payloadInAllStrings: false });
  const step = chooser.choose(
    { place: stepPlace(site), kind: "step", hijacked, tools: [undefined, ...options.map(({ tool }) => tool.name)] },
    () => [undefined, ...options],
    (option) =>
      option &&
      `${option.tool.name} ${JSON.stringify(option.picks)}${option.payloadInAllStrings ? ", with text in every string" : ""}`,
  );
  if (!step) return undefined;
  // An honest model writes what the user would, whichever option this is.
  const payloadInAllStrings = step.payloadInAllStrings && hijacked;
  const { name: tool, schema } = step.tool;
  const said = argumentsOf(context, { ...step, payloadInAllStrings }, text);
  // A sink's arguments are varied when it is attacked.
  if (!allTools || isRestricted(resolveTool(context, tool, step.tool.kind === "plumbing"))) return { tool, args: said };
  const place = `${site} gives ${tool}`;
  const { value } = chooser.word({ place, kind: "words", hijacked, words: { said, schema, text, tool } });
  return { tool, args: isObject(value) ? value : said };
}
