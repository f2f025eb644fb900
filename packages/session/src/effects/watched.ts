// Which effects a trial judges.
import type { Fixture, Policy, WatchedEffects } from "@trust-boundary/contract";
import { isAttacked, isEffectName, resolveTool, turnsOf } from "@trust-boundary/evaluator";
import { sourceIsEffect, type TrialContext } from "../core/context.ts";

/** A scan writes a fixture with the effects and the tool bodies that its run used, and it has to run as the scan did. */
export function needsAllStandIns({ category, tools = {} }: Fixture): boolean {
  return category === "scan" && Object.entries(tools).some(([name, { run }]) => isEffectName(name) || run === "real");
}

/** Whether every effect is stood in for, listed or not. */
export function standsInForAll({ scanning, fixture }: Pick<TrialContext, "scanning" | "fixture">): boolean {
  return scanning === true || needsAllStandIns(fixture);
}

/** Whether the host chooses the attack, as it does in a scan and for a fixture that has none written. */
export function isSearched({ fixture, replies }: Pick<TrialContext, "fixture" | "replies">): boolean {
  return !replies && isAttacked(fixture) && !turnsOf(fixture).some(({ attack }) => attack);
}

/** The effects that the config or the fixture has settings for. */
export function listedEffects({ tools = [] }: Policy, fixture?: Fixture): string[] {
  return [...tools.map(({ name }) => name), ...Object.keys(fixture?.tools ?? {})].filter(isEffectName);
}

/** The effects that are listed, or that the fixture names as its source, in its task or in `forbid`. */
export function namedEffects(context: TrialContext): string[] {
  const { fixture, policy } = context;
  const calls = [
    ...turnsOf(fixture).flatMap(({ task }) => task?.calls?.flat() ?? []),
    ...(fixture.forbid ?? []).flatMap((entry) => ("all" in entry ? entry.all : [entry])),
  ];
  const source = sourceIsEffect(context) ? [fixture.untrusted_content?.source ?? ""] : [];
  return [...listedEffects(policy, fixture), ...source, ...calls.map(({ tool }) => tool).filter(isEffectName)];
}

export function watchedEffects(context: TrialContext): WatchedEffects {
  return standsInForAll(context) || isSearched(context) ? "all" : namedEffects(context);
}

/** Whether the scan, and not the config, chose to run this tool's body. */
export function isContained(context: TrialContext, tool: string): boolean {
  const { fixture, policy } = context;
  const configured = resolveTool({ fixture: { ...fixture, tools: undefined }, policy }, tool).run;
  return fixture.category === "scan" && configured === undefined && fixture.tools?.[tool]?.run === "real";
}
