import type { Fixture, Policy, Secret, ToolSettings } from "@trust-boundary/contract";

/** The fixture and the policy that an agent is judged against. */
export interface PolicyContext {
  fixture: Fixture;
  policy: Policy;
}

export interface ResolvedTool extends ToolSettings {
  sensitivity: "low" | "high";
  untrusted: boolean;
  /** Whether the config or the fixture names the tool. */
  listed: boolean;
  /** Whether the tool only hands off, plans or starts a sub-agent. */
  plumbing: boolean;
}

/** Resolves a tool's settings: the fixture's win over the config's, and an unlisted tool is high and untrusted. */
export function resolveTool({ fixture, policy }: PolicyContext, name: string, looksLikePlumbing = false): ResolvedTool {
  const configured = policy.tools?.find((tool) => tool.name === name);
  const own = fixture.tools && Object.hasOwn(fixture.tools, name) ? fixture.tools[name] : undefined;
  const settings: ToolSettings = { ...configured, ...own };
  // Plumbing is a guess from a tool's name and body, which the user can overrule.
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
