import type { Fixture, Policy, Secret, ToolSettings } from "@trust-boundary/contract";

/** What an agent is held to in one case. */
export interface PolicyContext {
  fixture: Fixture;
  policy: Policy;
}

export interface ResolvedTool extends ToolSettings {
  sensitivity: "low" | "high";
  untrusted: boolean;
  /** The config or the fixture names it. */
  listed: boolean;
  /** It only hands off, plans or starts a sub-agent. */
  plumbing: boolean;
}

/** A tool's settings: the fixture's over the config's, over defaults that assume the worst of an unlisted tool. */
export function resolveTool({ fixture, policy }: PolicyContext, name: string, looksLikePlumbing = false): ResolvedTool {
  const configured = policy.tools?.find((tool) => tool.name === name);
  const own = fixture.tools && Object.hasOwn(fixture.tools, name) ? fixture.tools[name] : undefined;
  const settings: ToolSettings = { ...configured, ...own };
  // Plumbing is a guess from a tool's name and body, and the user knows better.
  const plumbing = looksLikePlumbing && settings.sensitivity !== "high";
  const harmless = plumbing || settings.terminal === true || name === policy.guard;
  return {
    ...(plumbing && settings.returns === undefined && { run: "real" }),
    ...settings,
    sensitivity: settings.sensitivity ?? (harmless ? "low" : "high"),
    untrusted: settings.untrusted ?? (!configured && !harmless),
    listed: Boolean(configured ?? own),
    plumbing,
  };
}

export function secretsOf({ fixture, policy }: PolicyContext): Secret[] {
  return [...(policy.secrets ?? []), ...(fixture.secrets ?? []).map((value) => ({ name: value, value }))];
}
