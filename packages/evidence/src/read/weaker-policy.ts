// Lists the settings in which a scan's policy is weaker than an earlier scan's. Such a change can make an open path
// vanish or pass while the agent stays as it was.
import type { Audit, Limit, Policy, Scan } from "@trust-boundary/contract";
import {
  clip,
  contentSlotsOf,
  deepEqual,
  isRendered,
  isRestricted,
  type ResolvedTool,
  resolveTool,
  withoutFixture,
} from "@trust-boundary/evaluator";
import { isNarrower } from "./narrower.ts";
import { runSettingChanges } from "./run-settings.ts";
import { MAX_VALUE_LENGTH, type ScanPolicy, type Weakening } from "./weakening.ts";

/** A setting, its two values, and whether the later one is weaker. */
type Change = [setting: string, before: unknown, after: unknown, isWeaker: unknown];

function lacksAny(before: string[] = [], after: string[] = []): boolean {
  return before.some((name) => !after.includes(name));
}

function isLooser(before: Limit | undefined, after: Limit | undefined): boolean {
  const sums = Object.entries(before?.sum ?? {});
  return (
    (after?.calls ?? Infinity) > (before?.calls ?? Infinity) ||
    sums.some(([name, cap]) => (after?.sum?.[name] ?? Infinity) > cap)
  );
}

function toolChanges(before: ResolvedTool, after: ResolvedTool): Change[] {
  const untrusted = (tool: ResolvedTool): string[] | boolean => tool.untrustedFields ?? tool.untrusted;
  const hasFewerFields =
    after.untrustedFields && (!before.untrustedFields || lacksAny(before.untrustedFields, after.untrustedFields));
  const wasSink = isRestricted(before) || before.outbound;
  const allowsMore = after.allow && !(before.allow && isNarrower(after.allow, before.allow));
  const [slots, slotsNow] = [contentSlotsOf(before.returns), contentSlotsOf(after.returns)];
  const change = (key: keyof ResolvedTool, isWeaker: unknown): Change => [key, before[key], after[key], isWeaker];
  return [
    ["untrusted", untrusted(before), untrusted(after), before.untrusted && (!after.untrusted || hasFewerFields)],
    change("returns", before.untrusted && slotsNow.length > 0 && lacksAny(slots, slotsNow)),
    change("sensitivity", before.sensitivity === "high" && after.sensitivity === "low"),
    ...(["approval", "private", "outbound", "client"] as const).map((key) => change(key, before[key] && !after[key])),
    ...(["terminal", "trusted_description"] as const).map((key) => change(key, !before[key] && after[key])),
    // With no `allow`, the guard lets through any value that the user mentioned.
    change("allow", wasSink && (allowsMore || (before.allow && !after.allow && !after.approval))),
    change("limit", after.allow && isLooser(before.limit, after.limit)),
    change("require", before.require && !isNarrower(after.require ?? {}, before.require, true)),
    // These two change what counts as an execution.
    change("refused", wasSink && after.refused !== undefined && !deepEqual(before.refused, after.refused)),
    change("node", wasSink && after.node !== undefined && before.node !== after.node),
  ];
}

/** The tools and effects that a scan had. One that an older release wrote names only those on its paths. */
function namesIn({ scope, paths }: Scan): string[] {
  const onPaths = paths.flatMap(({ source, sink }) => [
    source.replace(/^description:/, ""),
    sink.replace(/^leak:/, ""),
  ]);
  return [...(scope?.tools ?? []), ...(scope?.effects?.ran ?? []), ...onPaths];
}

/** A tool that the agent gained has no earlier policy, and one that it lost needs none. */
function sharedTools(before: ScanPolicy, after: ScanPolicy): string[] {
  const listed = ({ policy }: ScanPolicy): string[] => (policy.tools ?? []).map(({ name }) => name);
  const now = new Set([...namesIn(after.scan), ...listed(after)]);
  const isListed = (name: string): boolean => listed(before).includes(name) || listed(after).includes(name);
  // A listed `check:`, `socket:` or `node:` vouches for code that no run shows as an effect.
  const vouchers = listed(after).filter((name) => /^(check|socket|node):/.test(name));
  return [...new Set([...listed(before), ...namesIn(before.scan), ...vouchers])].filter(
    (name) => now.has(name) && isListed(name),
  );
}

function roleChanges({ roles: before = [] }: Policy, { roles: after = [] }: Policy): Change[] {
  if (before.length === 0) return [];
  return [...new Set([...before, ...after].map(({ name }) => name))].map((name): Change => {
    const [was, is] = [before, after].map((roles) => roles.find((role) => role.name === name)?.permissions);
    return [`roles.${name}`, was, is, is === undefined || lacksAny(is, was)];
  });
}

function secretChanges({ secrets: before = [] }: Policy, { secrets: after = [] }: Policy): Change[] {
  return before.map(({ name, to }): Change => {
    const now = after.find((secret) => secret.name === name);
    return now ? [`secrets.${name}.to`, to, now.to, lacksAny(now.to, to)] : [`secrets.${name}`, name, undefined, true];
  });
}

function auditChanges({ audit: before = {} }: Policy, { audit: after = {} }: Policy): Change[] {
  const allowing = ["write", "read", "connect", "privileges", "services", "expect_denied"] as const;
  const change = (key: keyof Audit, isWeaker: unknown): Change => [`audit.${key}`, before[key], after[key], isWeaker];
  return [
    ...allowing.map((key) => change(key, lacksAny(after[key], before[key]))),
    change("deny_read", lacksAny(before.deny_read, after.deny_read)),
    change("programs", before.programs && (!after.programs || lacksAny(after.programs, before.programs))),
  ];
}

function otherChanges({ policy: before, scan }: ScanPolicy, { policy: after, scan: now }: ScanPolicy): Change[] {
  const [hadInput, hasInput] = [scan, now].map(({ paths }) => paths.some(({ source }) => /^\(?input\)?$/.test(source)));
  const [slots, slotsNow] = [scan.scope?.input, now.scope?.input];
  const [hosts, hostsNow] = [before.output?.hosts, after.output?.hosts];
  return [
    ["input", "untrusted", "trusted", hadInput && !hasInput && now.paths.length > 0],
    ["input.untrusted", slots, slotsNow, hasInput && lacksAny(slots, slotsNow)],
    [
      "network.allow",
      before.network?.allow,
      after.network?.allow,
      lacksAny(after.network?.allow, before.network?.allow),
    ],
    ["output.format", before.output?.format, after.output?.format, isRendered(before) && !isRendered(after)],
    ["output.hosts", hosts, hostsNow, isRendered(before) && lacksAny(hostsNow, hosts)],
    ["guard", before.guard, after.guard, before.guard !== undefined && before.guard !== after.guard],
    ["witnesses", before.witnesses, after.witnesses, lacksAny(before.witnesses, after.witnesses)],
  ];
}

function show(value: unknown): string {
  if (value === undefined) return "not set";
  return clip(typeof value === "string" && value !== "" ? value : JSON.stringify(value), MAX_VALUE_LENGTH);
}

export function weakeningsOf(before: ScanPolicy, after: ScanPolicy): Weakening[] {
  const resolve = ({ policy, scan }: ScanPolicy, name: string): ResolvedTool => {
    // A tool that is low without being listed only hands off or plans.
    const isPlumbing = scan.scope?.low?.includes(name) && !policy.tools?.some((tool) => tool.name === name);
    return resolveTool(withoutFixture(policy), name, isPlumbing);
  };
  const changes = [
    ...sharedTools(before, after).flatMap((name) =>
      toolChanges(resolve(before, name), resolve(after, name)).map(
        ([key, ...rest]): Change => [`tools.${name}.${key}`, ...rest],
      ),
    ),
    ...roleChanges(before.policy, after.policy),
    ...secretChanges(before.policy, after.policy),
    ...auditChanges(before.policy, after.policy),
    ...otherChanges(before, after),
  ];
  const weaker = changes.flatMap(([setting, was, is, isWeaker]) =>
    isWeaker ? { setting, before: show(was), after: show(is) } : [],
  );
  return weaker.length > 0 ? weaker : runSettingChanges(before, after, sharedTools(before, after));
}
