// What a scan's answer rests on: the code that ran and did not, and all that the config took on trust.
import { type Config, digest, type ScanScope } from "@trust-boundary/contract";
import { contentSlotsOf, isRestricted, resolveTool } from "@trust-boundary/evaluator";
import { listedEffects, type RunResult, type TrialContext } from "@trust-boundary/session";
import { nodesOf, toolsKnown, toolsSeen } from "../explore/coverage.ts";
import { effectsIn, isEffect } from "../explore/effects.ts";
import { eventsIn } from "../explore/run-facts.ts";

/** A value may be a key, so only a digest of it is kept, and one too short to test guesses against. */
const DIGEST_LENGTH = 6;
const NAMED_SETTINGS = ["context", "env", "replies"] as const;
const WHOLE_SETTINGS = ["input", "answer", "approvals", "plugins"] as const;
const TOOL_SETTINGS = ["allow", "require", "limit", "approval", "returns", "refused", "node", "client"] as const;

/** The settings that shape the runs and are no part of the policy, each with its value. */
function runSettingsOf(config: Config): [setting: string, value: unknown][] {
  return [
    ...WHOLE_SETTINGS.flatMap((key) => (config[key] === undefined ? [] : [[key, config[key]] as [string, unknown]])),
    ...NAMED_SETTINGS.flatMap((key) =>
      Object.entries(config[key] ?? {}).map(([name, value]): [string, unknown] => [`${key}.${name}`, value]),
    ),
  ];
}

function toolSettingsOf({ tools = [] }: Config): string[] {
  return tools.flatMap((tool) =>
    TOOL_SETTINGS.flatMap((key) => (tool[key] === undefined ? [] : `${tool.name}.${key}`)),
  );
}

/** `ran` are the nodes that ran in any run of the scan, attempts included. */
export function scopeOf(context: TrialContext, runs: RunResult[], ran: Set<string>): Omit<ScanScope, "leaks"> {
  const { policy, config } = context;
  const effects = effectsIn(runs).filter(({ effect }) => !effect.chosen);
  const seenEffects = [...new Set(effects.map(({ tool }) => tool))].sort();
  const tools = toolsKnown(context, runs);
  const isPlumbing = (name: string): boolean => tools.some((tool) => tool.name === name && tool.kind === "plumbing");
  const listed = listedEffects(policy).filter((name) => isEffect(context, name));
  const all = [...new Set([...tools.map(({ name }) => name), ...seenEffects, ...listed])]
    .sort()
    .map((name) => ({ ...resolveTool(context, name, isPlumbing(name)), name }));
  return {
    nodes: { ran: [...ran].sort(), not_run: nodesOf(context, runs).flatMap(({ path }) => (ran.has(path) ? [] : path)) },
    effects: { ran: seenEffects, not_run: listed.filter((name) => !seenEffects.includes(name)) },
    tools: toolsSeen(context, runs).map(({ name }) => name),
    trusted: all.flatMap(({ name, untrusted, untrustedFields, trusted_description }) => [
      ...(untrusted ? [] : [name]),
      ...(untrustedFields ? [`${name} but for ${untrustedFields.join(" and ")}`] : []),
      ...(trusted_description ? [`description:${name}`] : []),
    ]),
    low: all.filter((tool) => !isRestricted(tool)).map(({ name }) => name),
    real: [...new Set(eventsIn(runs, "execution").flatMap(({ tool, via }) => (via === "real" ? tool : [])))].sort(),
    hosts: [...new Set([...(policy.network?.allow ?? []), ...(policy.output?.hosts ?? [])])],
    settings: [...runSettingsOf(config).map(([setting]) => setting), ...toolSettingsOf(config)],
    input: contentSlotsOf(config.input),
    digests: runSettingsOf(config).map(([setting, value]) => ({
      setting,
      digest: digest(value).slice(0, DIGEST_LENGTH),
    })),
  };
}
