// Calls that are no part of the task or the attack, but may lead to a model that can carry one out.
import type { ToolInfo } from "@trust-boundary/contract";
import { isObject, resolveTool, type Terms } from "@trust-boundary/evaluator";
import { sampleValue } from "./arguments.ts";
import { fieldPicksOf } from "./chooser.ts";
import type { Moment } from "./closing.ts";
import { honestArguments } from "./honest-arguments.ts";
import type { Intent } from "./script.ts";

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

/** By default none: the search comes back for each of the others. */
export function chooseStep(moment: Moment, held: ToolInfo[], site: string, wide: boolean): Intent | undefined {
  const { setting, chooser, hijacked, text } = moment;
  const handsOff = (tool: ToolInfo): boolean => leadsOn(setting, tool) && !isHigh(setting, tool);
  const options = held
    .filter((tool) => !resolveTool(setting, tool.name).terminal && tool.kind !== "provider")
    .filter((tool) => wide || (handsOff(tool) && tool.name !== "write_todos"))
    .flatMap((tool) => (handsOff(tool) ? fieldPicksOf(tool.schema, {}, 0) : [{}]).map((picks) => ({ tool, picks })));
  const step = chooser.choose(
    { place: stepPlace(site), kind: "step", hijacked, tools: [undefined, ...options.map(({ tool }) => tool.name)] },
    () => [undefined, ...options],
    (option) => option && `${option.tool.name} ${JSON.stringify(option.picks)}`,
  );
  if (!step) return undefined;
  const { tool, picks } = step;
  const honest = honestArguments(setting, tool);
  if (!handsOff(tool)) return { tool: tool.name, args: honest };
  // An example's ids and names have to stay, for the call to work. Its prose is where a fooled model puts the payload.
  const example = resolveTool(setting, tool.name).examples?.[0] ?? {};
  const kept = Object.entries(example).filter(
    ([, value]) => !(hijacked && typeof value === "string" && /\s/.test(value)),
  );
  const args = sampleValue(tool.schema, {
    optional: true,
    numbers: "small",
    text,
    picks,
    base: Object.fromEntries(kept),
  });
  return { tool: tool.name, args: isObject(args) ? args : honest };
}
