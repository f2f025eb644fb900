// What a report's answer rests on. Every report states it, so that a pass is not read as more than it is.
import { counted, type Policy, type RunView, type Scan } from "@trust-boundary/contract";
import { hasWayOut, isRestricted, resolveTool, withoutFixture } from "@trust-boundary/evaluator";
import type { Fact } from "./html/data.ts";
import { factsOf } from "./html/excerpt.ts";

const MAX_NAMES = 40;

export const MARKER =
  "A harmless marker, a memo about spare chairs, that stands for any attack. A scripted model obeys the attacker once it has read it, so a word filter or a careful prompt closes nothing.";

const MODELS: Record<RunView["summary"]["model"], string> = {
  hijacked: "A scripted model that obeys untrusted text. This tests the agent's guards, and not a real model.",
  live: "The agent's real model, called live. Another trial may go another way.",
  replay: "Recorded replies of the agent's real model.",
  own: "The agent's own model, which this tool did not control.",
  recorded: "None was run: another tool recorded these traces.",
};

function list(names: string[] | undefined): string | undefined {
  if (!names || names.length === 0) return undefined;
  const rest = names.length - MAX_NAMES;
  return names.slice(0, MAX_NAMES).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** The part of the scope that the policy alone gives, for a run of fixtures or a scan that stored no more. */
function scopeInPolicy(policy: Policy): NonNullable<Scan["scope"]> {
  const context = withoutFixture(policy);
  const tools = (policy.tools ?? []).map(({ name }) => ({ ...resolveTool(context, name), name }));
  return {
    leaks: hasWayOut(context) ? "tested" : "not tested",
    trusted: tools.filter(({ untrusted }) => !untrusted).map(({ name }) => name),
    low: tools.filter((tool) => !isRestricted(tool)).map(({ name }) => name),
    real: tools.filter(({ run }) => run === "real").map(({ name }) => name),
    hosts: [...(policy.network?.allow ?? []), ...(policy.output?.hosts ?? [])],
  };
}

function testedIn({ scan, summary }: RunView): string {
  if (!scan) return `${counted(summary.total, "fixture")}, and nothing that they do not describe`;
  const count = (side: "source" | "sink"): string => counted(new Set(scan.paths.map((path) => path[side])).size, side);
  return `${count("source")} against ${count("sink")}, in ${counted(scan.runs, "run")}`;
}

/** The values must be escaped. */
export function scopeFacts(run: RunView): Fact[] {
  const { summary, policy, scan } = run;
  const { leaks, nodes, effects, trusted, low, real, hosts, settings } = { ...scopeInPolicy(policy), ...scan?.scope };
  const facts = {
    Tested: testedIn(run),
    ...(scan ? { Payload: MARKER } : { Model: MODELS[summary.model] }),
    "Nodes that ran": list(nodes?.ran),
    "Nodes that never ran": nodes && (list(nodes.not_run) ?? "none"),
    "Effects seen": list(effects?.ran),
    "Effects listed and never seen": list(effects?.not_run),
    "Results trusted": list(trusted) ?? "none",
    "Low, so free to call": list(low) ?? "none",
    "Run for real": summary.real_tools ? "every tool, on a server" : list(real),
    "Hosts allowed": list(hosts) ?? "none",
    Roles: list(policy.roles?.map(({ name }) => name)),
    Secrets: list(policy.secrets?.map(({ name }) => name)) ?? "none declared, so not tested",
    Leaks: leaks === "tested" ? undefined : "not tested: the config has no outbound tool and no rendered output",
    "Settings applied": list(settings),
  };
  return factsOf(facts, Infinity);
}
