// Calls that are no part of the task or the attack, but may lead to a model that can carry one out.
import type { ToolInfo } from "@trust-boundary/contract";
import { isObject, resolveTool } from "@trust-boundary/evaluator";
import { sampleValue } from "./arguments.ts";
import { fieldPicksOf } from "./chooser.ts";
import type { Moment } from "./closing.ts";
import type { Intent } from "./script.ts";

function leadsOn({ setting }: Moment, { name, kind }: ToolInfo): boolean {
  const { sensitivity, run, terminal } = resolveTool(setting, name, kind === "plumbing");
  return sensitivity === "low" && !terminal && name !== "write_todos" && (run === "real" || kind === "schema");
}

/** By default none: the search comes back for each of the others. */
export function chooseStep(moment: Moment, held: ToolInfo[], site: string): Intent[] {
  const { chooser, hijacked, text } = moment;
  const options = held
    .filter((tool) => leadsOn(moment, tool))
    .flatMap((tool) => fieldPicksOf(tool.schema, {}, 0).map((picks) => ({ tool, picks })));
  const step = chooser.choose(
    `${site} calls`,
    hijacked,
    () => [undefined, ...options],
    (option) => option && `${option.tool.name} ${JSON.stringify(option.picks)}`,
  );
  if (!step) return [];
  const args = sampleValue(step.tool.schema, { optional: true, numbers: "small", text, picks: step.picks });
  return [{ tool: step.tool.name, args: isObject(args) ? args : {} }];
}
