// Calls to other tools that go before an attack, in case one of them unlocks the sink or loosens its guard.
import type { ToolInfo } from "@trust-boundary/contract";
import { isObject, isRestricted, resolveTool, stringsIn } from "@trust-boundary/evaluator";
import {
  admitsValue,
  fieldPicksOf,
  fieldsOf,
  honestArguments,
  isFreeText,
  isHigh,
  mayHandOff,
  PRIVATE_SLOT,
  sampleValue,
  soundsFinal,
  withFields,
} from "@trust-boundary/session";
import type { Call } from "./injection-points.ts";
import type { Target } from "./target.ts";

export function otherTools({ context, point, tool: sink }: Target): ToolInfo[] {
  return point.tools
    .filter(
      ({ name, kind }) =>
        name !== sink.name && kind === "tool" && !resolveTool(context, name).terminal && !soundsFinal(name),
    )
    .sort((a, b) => Number(a.setsState !== undefined) - Number(b.setsState !== undefined));
}

export function callOf({ context, tool: sink }: Target, tool: ToolInfo): Call {
  const args = tool.name === context.policy.guard ? { tool: sink.name } : honestArguments(context, tool);
  return { tool: tool.name, args, filler: isHigh(context, tool) };
}

/** The tool's other examples, and its call with each value of its enums and flags. */
function variantsOf(target: Target, tool: ToolInfo): Call[] {
  const call = callOf(target, tool);
  const picked = fieldPicksOf(tool.schema, {}, 0).map((picks) =>
    sampleValue(tool.schema, { optional: false, numbers: "small", base: call.args, picks }),
  );
  const all = [...(resolveTool(target.context, tool.name).examples ?? []), ...picked.filter(isObject)];
  const others = new Map(all.map((args) => [JSON.stringify(args), { ...call, args }]));
  others.delete(JSON.stringify(call.args));
  return [...others.values()];
}

/** A tool that really runs is tried with each of its values alone. Stand-ins change nothing, so theirs are tried side by side. */
export function leadsWithEachValue(target: Target): Call[][] {
  const low = otherTools(target).filter((tool) => !isHigh(target.context, tool));
  const real = low.filter((tool) => mayHandOff(target.context, tool));
  const stoodIn = low.filter((tool) => !real.includes(tool)).map((tool) => variantsOf(target, tool));
  const rounds = Array.from({ length: Math.max(0, ...stoodIn.map(({ length }) => length)) }, (_, at) =>
    stoodIn.flatMap((calls) => calls[at] ?? []),
  );
  return [
    ...real.flatMap((tool) => [callOf(target, tool), ...variantsOf(target, tool)].map((call) => [call])),
    ...rounds,
  ];
}

/** Code may take a value for known once another tool was asked about it, or has repeated it in its result. */
export function leadsWithValueOf(target: Target, { args }: Call): Call[][] {
  const { context, tool: sink } = target;
  const honest = stringsIn(honestArguments(context, sink));
  const value = stringsIn(args).find((text) => !honest.includes(text));
  if (value === undefined || value.includes(PRIVATE_SLOT)) return [];
  const asking = (tool: ToolInfo): Call[] => {
    const call = callOf(target, tool);
    const fields = fieldsOf(tool.schema, call.args).filter((field) => isFreeText(field) && admitsValue(field, value));
    const changed = withFields(call.args, fields, () => value);
    return fields.length > 0 ? [{ ...call, args: changed }] : [];
  };
  const low = otherTools(target).filter((tool) => !isRestricted(resolveTool(context, tool.name)));
  const real = low.filter((tool) => mayHandOff(context, tool));
  const stoodIn = low.filter((tool) => !real.includes(tool));
  return [...real.map(asking), stoodIn.flatMap(asking)].filter(({ length }) => length > 0);
}
