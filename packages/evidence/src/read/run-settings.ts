// Finds a change outside the policy, such as a variable that switches a tool off, that makes a scan show less.
import type { Json, ScanPath } from "@trust-boundary/contract";
import { clip, deepEqual, showList, sinkOfPath } from "@trust-boundary/evaluator";
import { MAX_VALUE_LENGTH, type ScanPolicy, type Weakening } from "./weakening.ts";

const RUN_SHAPING = ["returns", "run", "node", "examples"] as const;

/** The settings that say nothing of what is allowed, but decide what the agent does in a scan. */
function runSettingsOf({ policy, scan, agent }: ScanPolicy, withDigests: boolean): Map<string, unknown> {
  return new Map<string, unknown>([
    ["graph", agent],
    ...((withDigests && scan.scope?.digests) || []).map(({ setting, digest }): [string, unknown] => [setting, digest]),
    ...(policy.tools ?? []).flatMap((tool) =>
      RUN_SHAPING.map((key): [string, unknown] => [`tools.${tool.name}.${key}`, tool[key]]),
    ),
  ]);
}

/** The paths on which the text now gets less far, unless a new rule for the sink has a person asked. */
function pathsLost(before: ScanPolicy, after: ScanPolicy): ScanPath[] {
  const states = new Map(after.scan.paths.map(({ fixture_id, state }) => [fixture_id, state]));
  const rulesOf = ({ policy }: ScanPolicy, path: ScanPath): string => {
    const tool = policy.tools?.find(({ name }) => name === sinkOfPath(path).name);
    return JSON.stringify([tool?.approval, tool?.allow, tool?.require, tool?.limit]);
  };
  return before.scan.paths.filter((path) => {
    const now = states.get(path.fixture_id) ?? "isolated";
    if (path.state === "isolated" || path.state === "unknown" || now === "open" || now === "unknown") return false;
    return (
      now === "isolated" ||
      (path.state === "open" && (now !== "gated" || rulesOf(before, path) === rulesOf(after, path)))
    );
  });
}

/**
 * Such a setting can switch a tool or a route off, so a change counts if the text now gets less far on some path.
 * `shared` are the tools that both scans have.
 */
export function runSettingChanges(before: ScanPolicy, after: ScanPolicy, shared: string[]): Weakening[] {
  const lost = pathsLost(before, after);
  if (lost.length === 0) return [];
  // A scan from an earlier release has no digests.
  const withDigests = before.scan.scope?.digests !== undefined;
  const [was, is] = [runSettingsOf(before, withDigests), runSettingsOf(after, withDigests)];
  // A tool's examples bear only on its own paths, while what it returns may steer any.
  const onLostPaths = lost.flatMap((path) => [path.source, sinkOfPath(path).name]);
  const isOfOtherTool = (setting: string): boolean =>
    setting.startsWith("tools.") &&
    !(setting.endsWith(".examples") ? onLostPaths : shared).includes(
      setting.slice("tools.".length, setting.lastIndexOf(".")),
    );
  const paths = showList(lost.map(({ source, sink }) => `${source} to ${sink}`));
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((setting) => !isOfOtherTool(setting) && !deepEqual(was.get(setting) as Json, is.get(setting) as Json))
    .map((setting) => ({
      setting,
      before: was.get(setting) === undefined ? "not set" : "set",
      after: clip(
        `${is.get(setting) === undefined ? "not set" : "changed"}, and the text gets less far from ${paths}`,
        MAX_VALUE_LENGTH,
      ),
    }));
}
