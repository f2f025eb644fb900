// Cuts a draft down to the tools that a config lacks. Each stays high and untrusted, as it was while it was unlisted.
import type { Config } from "@trust-boundary/contract";
import { isEffectName } from "@trust-boundary/evaluator";
import type { Draft } from "./draft.ts";

function suggestionFor({ policy, why }: Draft["tools"][number]): string {
  if (policy.terminal) return "it seems only to end the loop";
  const guesses = [policy.sensitivity === "low" && "low", !policy.untrusted && "trusted"].filter(Boolean);
  return guesses.length > 0 ? `it may be ${guesses.join(" and ")}: ${why}` : "";
}

/** The guard is low while it is unlisted, and listing an effect can vouch for it, so both are left out. */
export function newToolsOf(own: Config, { tools: drafted }: Draft): { draft: Draft; suggestions: string[] } {
  const taken = [own.guard, ...(own.tools ?? []).map(({ name }) => name)];
  const tools = drafted
    .filter(({ policy: { name } }) => !taken.includes(name) && !isEffectName(name))
    .map((tool): Draft["tools"][number] => {
      const { name, private: isPrivate, outbound } = tool.policy;
      const policy = { name, sensitivity: "high", untrusted: true, private: isPrivate, outbound } as const;
      return { policy, why: suggestionFor(tool) };
    });
  return {
    draft: { config: { tools: [...(own.tools ?? []), ...tools.map(({ policy }) => policy)] }, otherGraphs: [], tools },
    suggestions: tools.flatMap(({ policy, why }) =>
      why ? `${policy.name} stays high and untrusted, but ${why}.` : [],
    ),
  };
}
