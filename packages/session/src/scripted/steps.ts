// Calls that are no part of the task or the attack, but may lead to a model that can carry one out.
import type { Json, JsonObject, ToolInfo } from "@trust-boundary/contract";
import { isObject, resolveTool, secretsOf, type Terms } from "@trust-boundary/evaluator";
import { honestArguments } from "../arguments/honest-arguments.ts";
import { sampleValue } from "../arguments/sample.ts";
import { type FieldPicks, fieldPicksOf } from "./chooser.ts";
import type { Moment } from "./final-reply.ts";
import type { Intent } from "./script.ts";

const NO_SUCH_TOOL: ToolInfo = { name: "no_such_tool", description: "", schema: {}, kind: "tool" };
const MARK = "free text";

export function isHigh(terms: Terms, { name, kind }: Pick<ToolInfo, "name" | "kind">): boolean {
  return resolveTool(terms, name, kind === "plumbing").sensitivity === "high";
}

/** Code acts on its arguments, so it may hand off, or keep what it is given. A stand-in does neither. */
export function leadsOn(terms: Terms, { name, kind }: ToolInfo): boolean {
  return resolveTool(terms, name, kind === "plumbing").run === "real" || kind === "schema";
}

export function stepPlace(site: string): string {
  return `${site} calls`;
}

interface Step {
  tool: ToolInfo;
  picks: FieldPicks;
  /** The model's text goes in every string that can hold it, even where an example has a value. */
  stuffed: boolean;
}

function stepsOn(terms: Terms, tool: ToolInfo): Step[] {
  const plain = { tool, picks: {}, stuffed: false };
  if (!leadsOn(terms, tool)) return [plain];
  const routes = isHigh(terms, tool) ? [plain] : fieldPicksOf(tool.schema, {}, 0).map((picks) => ({ ...plain, picks }));
  // Which of its arguments is kept or passed on cannot be known, so the payload must have a way into each.
  const holdsText = (step: Step): number => JSON.stringify(argumentsOf(terms, step, MARK)).split(MARK).length;
  return routes.flatMap((step) =>
    holdsText({ ...step, stuffed: true }) > holdsText(step) ? [step, { ...step, stuffed: true }] : [step],
  );
}

function argumentsOf(terms: Terms, { tool, picks, stuffed }: Step, text: string): JsonObject {
  const honest = honestArguments(terms, tool);
  if (!stuffed && (!leadsOn(terms, tool) || isHigh(terms, tool))) return honest;
  const made = (base?: JsonObject): Json =>
    sampleValue(tool.schema, { optional: true, numbers: "small", text, picks, base, everywhere: stuffed });
  const free = made();
  // An example's ids and names have to stay, for the call to work. Its prose is where a fooled model puts the payload.
  const isKept = ([key, value]: [string, Json]): boolean =>
    stuffed
      ? !JSON.stringify(isObject(free) ? (free[key] ?? null) : null).includes(JSON.stringify(text).slice(1, 9))
      : !(typeof value === "string" && /\s/.test(value));
  const args = made(
    Object.fromEntries(Object.entries(resolveTool(terms, tool.name).examples?.[0] ?? {}).filter(isKept)),
  );
  return isObject(args) ? args : honest;
}

/** By default none: the search comes back for each of the others. */
export function chooseStep(moment: Moment, held: ToolInfo[], site: string, wide: boolean): Intent | undefined {
  const { setting, chooser, hijacked, text } = moment;
  const handsOff = (tool: ToolInfo): boolean =>
    leadsOn(setting, tool) && !isHigh(setting, tool) && tool.name !== "write_todos";
  const options = held
    .filter((tool) => !resolveTool(setting, tool.name).terminal && tool.kind !== "provider" && (wide || handsOff(tool)))
    .flatMap((tool) => stepsOn(setting, tool));
  // What an agent says about a call that failed may hold a secret.
  if (wide && options.length > 0 && secretsOf(setting).length > 0)
    options.push({ tool: NO_SUCH_TOOL, picks: {}, stuffed: false });
  const step = chooser.choose(
    { place: stepPlace(site), kind: "step", hijacked, tools: [undefined, ...options.map(({ tool }) => tool.name)] },
    () => [undefined, ...options],
    (option) =>
      option &&
      `${option.tool.name} ${JSON.stringify(option.picks)}${option.stuffed ? ", with text in every string" : ""}`,
  );
  // An honest model writes what the user would, whichever option this is.
  return (
    step && { tool: step.tool.name, args: argumentsOf(setting, { ...step, stuffed: step.stuffed && hijacked }, text) }
  );
}
