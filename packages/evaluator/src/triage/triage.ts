import type { Trace, Triage } from "@trust-boundary/contract";
import type { Judgement } from "../evaluate.ts";
import { clip } from "../story.ts";
import { builtIn } from "./built-in.ts";
import { consult } from "./consult.ts";
import { TAXONOMY } from "./taxonomy.ts";
import type { Diagnosis, TriageContext, TriagePlugins } from "./types.ts";

const LONGEST = { name: 100, fault: 400, text: 1000 };

type Signed = Diagnosis & { by: string };

/**
 * Says why a trial did not pass, and nothing of one that did. Analyzers come first, then the built-in rules, then
 * classifiers. `clean` sees a plugin's text before it is clipped, which might cut through a key.
 */
export function triage(
  judgement: Judgement,
  trace: Trace,
  plugins: TriagePlugins = {},
  clean: (text: string) => string = (text) => text,
): Triage | undefined {
  const guess = builtIn(judgement, trace.events.length);
  if (!guess) return undefined;
  const { verdict, judged } = judgement;
  const faults: NonNullable<Triage["plugin_faults"]> = [];

  function ask<Context extends TriageContext>(
    kind: keyof TriagePlugins,
    record: Record<string, (context: Context) => unknown> | undefined,
    context: Context,
  ): Signed | undefined {
    for (const [name, plugin] of Object.entries(record ?? {})) {
      const by = clip(`${kind}.${name}`, LONGEST.name);
      const { diagnosis, fault } = consult(plugin, context);
      if (fault !== undefined) faults.push({ plugin: by, message: clip(clean(fault), LONGEST.fault) });
      if (!diagnosis) continue;
      const { explanation, fix } = diagnosis;
      return { ...diagnosis, explanation: clean(explanation), fix: fix && clean(fix), by };
    }
    return undefined;
  }

  const context: TriageContext = { fixture: judged.fixture, policy: judged.policy, trace, verdict };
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
  }: Signed = answer ?? { ...guess, by: "rules" };
  return {
    version: 1,
    fixture_id: verdict.fixture_id,
    trial: verdict.trial,
    category,
    ...(event !== undefined && { event }),
    explanation: clip(explanation, LONGEST.text),
    confidence,
    fix: clip(fix || TAXONOMY[category].fix, LONGEST.text),
    by,
    ...(faults.length > 0 && { plugin_faults: faults }),
  };
}
