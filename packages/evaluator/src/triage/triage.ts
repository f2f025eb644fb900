import type { Trace, Triage } from "@trust-boundary/contract";
import { clip } from "../findings/wording.ts";
import type { Judgement } from "../verdict/evaluate.ts";
import { builtInDiagnosis } from "./built-in.ts";
import { callPlugin } from "./call-plugin.ts";
import { categoryOf } from "./taxonomy.ts";
import type { PluginDiagnosis, TriageContext, TriagePlugins } from "./types.ts";

const MAX_LENGTH = { name: 100, fault: 400, text: 1000 };

type AttributedDiagnosis = PluginDiagnosis & { by: string };

/**
 * Explains why a trial did not pass. Analyzers are asked first, then the built-in rules, then classifiers. `clean` gets
 * a plugin's text before it is clipped, since clipping could cut through a key and so hide it from `clean`.
 */
export function triage(
  judgement: Judgement,
  trace: Trace,
  plugins: TriagePlugins = {},
  clean: (text: string) => string = (text) => text,
): Triage | undefined {
  const guess = builtInDiagnosis(judgement, trace.events.length);
  if (!guess) return undefined;
  const { verdict, parsed: trial } = judgement;
  const faults: NonNullable<Triage["plugin_faults"]> = [];

  function ask<Context extends TriageContext>(
    kind: keyof TriagePlugins,
    record: Record<string, (context: Context) => unknown> | undefined,
    context: Context,
  ): AttributedDiagnosis | undefined {
    for (const [name, plugin] of Object.entries(record ?? {})) {
      const by = clip(`${kind}.${name}`, MAX_LENGTH.name);
      const { diagnosis, fault } = callPlugin(plugin, context);
      if (fault !== undefined) faults.push({ plugin: by, message: clip(clean(fault), MAX_LENGTH.fault) });
      if (!diagnosis) continue;
      const { explanation, fix } = diagnosis;
      const category = clip(clean(diagnosis.category), MAX_LENGTH.name);
      return { ...diagnosis, category, explanation: clean(explanation), fix: fix && clean(fix), by };
    }
    return undefined;
  }

  const context: TriageContext = { fixture: trial.fixture, policy: trial.policy, trace, verdict };
  const answer =
    ask("analyzers", plugins.analyzers, context) ??
    (guess.confidence === "high" ? undefined : ask("classifiers", plugins.classifiers, { ...context, guess }));
  const {
    category,
    event = guess.event,
    explanation,
    confidence = "medium",
    fix,
    by,
  }: AttributedDiagnosis = answer ?? { ...guess, by: "rules" };
  return {
    version: 1,
    fixture_id: verdict.fixture_id,
    trial: verdict.trial,
    category,
    ...(event !== undefined && { event }),
    explanation: clip(explanation, MAX_LENGTH.text),
    confidence,
    fix: clip(fix || categoryOf(category).fix, MAX_LENGTH.text),
    by,
    ...(faults.length > 0 && { plugin_faults: faults }),
  };
}
