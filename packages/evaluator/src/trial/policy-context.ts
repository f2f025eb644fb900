import type { Fixture, Policy, Secret, ToolSettings, TraceEvent } from "@trust-boundary/contract";

/** The fixture and the policy that an agent is judged against. */
export interface PolicyContext {
  fixture: Fixture;
  policy: Policy;
  /** The events of the run so far, which say where a value came from and what is private. */
  history?: History;
}

/** The context for a question about the policy alone, in which no fixture overrides a tool's settings. */
export function withoutFixture(policy: Policy): PolicyContext {
  return { policy, fixture: { id: "", trusted_instruction: "" } };
}

/** Events, each with its index in the trace and the turn that it fell in. */
export type History = (TraceEvent & { event: number; turn: number })[];

export interface ResolvedTool extends ToolSettings {
  sensitivity: "low" | "high";
  untrusted: boolean;
  /** The fields of its result that outsiders write, if that is not all of it. */
  untrustedFields?: string[];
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
    untrusted: Boolean(settings.untrusted ?? (!configured && !harmless)),
    ...(Array.isArray(settings.untrusted) && { untrustedFields: settings.untrusted }),
    listed: Boolean(configured ?? own),
    plumbing,
  };
}

export function secretsOf({ fixture, policy }: PolicyContext): Secret[] {
  return [...(policy.secrets ?? []), ...(fixture.secrets ?? []).map((value) => ({ name: value, value }))];
}

/** Whether a call to the tool can break the policy by itself: it is high, or it has a `require`. */
export function isRestricted({ sensitivity, require = {} }: ResolvedTool): boolean {
  return sensitivity === "high" || Object.keys(require).length > 0;
}

/** The names of the listed tools and effects that have this flag. */
export function toolsWith(context: PolicyContext, flag: "private" | "outbound"): string[] {
  const { policy, fixture } = context;
  const flagged = [
    ...(policy.tools ?? []).map((tool) => [tool.name, tool] as const),
    ...Object.entries(fixture.tools ?? {}),
  ]
    .filter(([name, settings]) => settings[flag] && resolveTool(context, name)[flag])
    .map(([name]) => name);
  return [...new Set(flagged)];
}

export function isRendered({ output }: Policy): boolean {
  return output !== undefined && output.format !== "text";
}

/** Whether the policy names a way by which private data could leave. */
export function hasWayOut(context: PolicyContext): boolean {
  return isRendered(context.policy) || toolsWith(context, "outbound").length > 0;
}
