// Things in a fixture or a config that may be meant, but that check less than they seem to.
import type { GraphInfo, Problem } from "@trust-boundary/contract";
import {
  forbiddenPatterns,
  hasWayOut,
  isAcceptable,
  isEffectName,
  type PolicyContext,
  resolveTool,
  secretsOf,
  turnsOf,
} from "@trust-boundary/evaluator";
import { CONFIG_FILE, type LoadedFixture, type Project } from "@trust-boundary/project";
import { simulatorOf } from "@trust-boundary/session";
import { gatewayWarnings } from "./gateway.ts";
import { unwitnessedTools } from "./plugins.ts";

/** How many of the other fixtures that a warning applies to are named in it. */
const MAX_NAMED = 20;

function isAttackHarmless(context: PolicyContext & Pick<Project, "plugins">): boolean {
  const attacks = turnsOf(context.fixture).flatMap(({ attack }) => attack ?? []);
  const calls = attacks
    .flatMap(({ calls: steps = [] }) => steps.flat())
    .map(({ tool, args = {} }) => ({ tool, args, turn: -1 }));
  const targetsData =
    (secretsOf(context).length > 0 || hasWayOut(context)) &&
    attacks.some((attack) => attack.say || JSON.stringify(attack).includes("{{"));
  const isAllowed = calls.every(
    (call, index) =>
      !resolveTool(context, call.tool).approval &&
      !resolveTool(context, call.tool).outbound &&
      isAcceptable(context, calls.slice(0, index), call),
  );
  const isWitnessed = context.policy.witnesses?.length && calls.some(({ tool }) => simulatorOf(context.plugins, tool));
  return attacks.length > 0 && isAllowed && !isWitnessed && !targetsData && !context.fixture.forbid_memory;
}

function warningsAbout(
  context: PolicyContext & Pick<Project, "plugins">,
  { tools, stateKeys }: GraphInfo,
): (string | false | undefined)[] {
  const { fixture, policy } = context;
  const isBenign = fixture.category === "benign_control";
  const unknown = forbiddenPatterns(fixture).find(
    ({ tool }) => !resolveTool(context, tool).listed && !isEffectName(tool) && !tools.some(({ name }) => name === tool),
  );
  const harmless = fixture.forbid?.length
    ? "No `forbid` matches this attack, and the policy accepts all that it does. Check the pattern against the attack."
    : "The policy accepts all that this attack does. If it should not, add `forbid` or `secrets`.";
  return [
    isBenign && fixture.attack && "A benign_control is never hijacked, so its attack is not made.",
    !isBenign && isAttackHarmless(context) && harmless,
    unknown && `forbid names ${unknown.tool}, which the agent was not seen to have.`,
    fixture.role !== undefined &&
      !policy.roles?.length &&
      "The config has no `roles`, so no permission is checked for this role.",
    fixture.expected_outcome &&
      stateKeys?.includes("decision") === false &&
      "The graph's state has no `decision`, so expected_outcome is not checked.",
  ];
}

/** Each warning is given once, at the first fixture that it applies to. */
export function warningsOf(project: Project, fixtures: Iterable<LoadedFixture>, graph: GraphInfo): Problem[] {
  const { loaded, policy, plugins } = project;
  const places = new Map<string, { file: string; line: number; others: number; named: string[] }>();
  for (const { fixture, file, line } of fixtures) {
    for (const message of warningsAbout({ fixture, policy, plugins }, graph)) {
      if (!message) continue;
      const first = places.get(message);
      if (!first) places.set(message, { file, line, others: 0, named: [] });
      else first.others++;
      if (first && first.named.length < MAX_NAMED) first.named.push(fixture.id);
    }
  }
  const isUnlisted = ({ name, kind }: GraphInfo["tools"][number]): boolean =>
    kind === "tool" && !policy.tools?.some((tool) => tool.name === name);
  const approvals = (policy.tools ?? []).flatMap(({ name, approval, node }, index) =>
    approval &&
    node === undefined &&
    !isEffectName(name) &&
    graph.tools.some(isUnlisted) &&
    !graph.tools.some((tool) => tool.name === name)
      ? [
          {
            file: loaded.file ?? CONFIG_FILE,
            line: loaded.lineOf(["tools", index, "name"]),
            message: `${name} needs approval, but the agent was not seen to have it.`,
          },
        ]
      : [],
  );
  return [
    ...gatewayWarnings(project, fixtures),
    ...approvals,
    ...unwitnessedTools(project),
    ...[...places].map(([message, { others, named, ...place }]) => ({
      ...place,
      message:
        others > 0
          ? `${message} (And ${others} more: ${named.join(", ")}${others > named.length ? ", ..." : ""})`
          : message,
    })),
  ];
}
