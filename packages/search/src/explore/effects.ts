// What runs show about the agent's effects.
import type { ExecutionEvent, Json } from "@trust-boundary/contract";
import { isEffectName, isRestricted, resolveTool } from "@trust-boundary/evaluator";
import { listedEffects, type RunResult, type TrialContext } from "@trust-boundary/session";
import { eventsIn } from "./run-facts.ts";

export type EffectEvent = ExecutionEvent & Required<Pick<ExecutionEvent, "effect">>;

export function effectsIn(runs: RunResult[], name?: string): EffectEvent[] {
  return eventsIn(runs, "execution").filter(
    (event): event is EffectEvent => event.effect !== undefined && (name === undefined || event.tool === name),
  );
}

/** Whether a name in the config is an effect's, and not that of one of the agent's tools. */
export function isEffect({ graph }: Pick<TrialContext, "graph">, name: string): boolean {
  return isEffectName(name) && !graph.tools.some((tool) => tool.name === name);
}

/** The names in order. An effect on a host that untrusted text chose is a connection, and has none of its own. */
function namesOf(effects: EffectEvent[], listed: string[]): string[] {
  return [...new Set([...effects.flatMap(({ tool, effect }) => (effect.chosen ? [] : tool)), ...listed])].sort();
}

/** What the agent keeps in the store is followed from its own source, so only other namespaces make the store one. */
function readsOthersWrites(runs: RunResult[], { args }: EffectEvent): boolean {
  const prefix = args.namespace as Json[];
  return !runs.some(({ storedIn }) => storedIn.some((namespace) => prefix.every((part, at) => part === namespace[at])));
}

/** The untrusted effects that read something. */
export function effectSources(context: TrialContext, runs: RunResult[]): string[] {
  const reads = effectsIn(runs).filter(
    (event) => event.effect.reads && (event.tool !== "store" || readsOthersWrites(runs, event)),
  );
  const listed = listedEffects(context.policy).filter((name) => isEffect(context, name));
  return namesOf(reads, listed).filter((name) => resolveTool(context, name).untrusted);
}

/** The high effects that can act. Any agent reads files, so that counts only once untrusted text has chosen the path. */
export function effectSinks(context: TrialContext, runs: RunResult[]): string[] {
  const acting = effectsIn(runs).filter(
    ({ tool, effect }) => effect.acts && effect.of === undefined && (tool !== "file:read" || effect.carries),
  );
  // One that the config lists and no run showed may be a mistake, or be out of the scan's reach.
  const unseen = listedEffects(context.policy).filter(
    (name) => isEffect(context, name) && name !== "store" && effectsIn(runs, name).length === 0,
  );
  const isOnlyInTools = (name: string): boolean =>
    effectsIn(runs, name).some(({ effect }) => effect.of) &&
    !effectsIn(runs, name).some(({ effect }) => effect.carries && !effect.of);
  const required = listedEffects(context.policy).filter(
    (name) => isEffect(context, name) && resolveTool(context, name).require,
  );
  return namesOf(acting, [...unseen, ...required]).filter(
    (name) => isRestricted(resolveTool(context, name)) && !isOnlyInTools(name),
  );
}
