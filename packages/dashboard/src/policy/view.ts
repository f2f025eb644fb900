import { type Config, formatProblem, type ToolPolicy } from "@trust-boundary/contract";
import { resolveTool, withoutFixture } from "@trust-boundary/evaluator";
import { actionsOf } from "@trust-boundary/project";
import type { ConfigView, ToolCard } from "../api/views.ts";
import type { ConfigFile } from "./config-file.ts";
import { isExpired } from "./lookup.ts";
import { requirementsOf } from "./requirements.ts";
import { fieldWarning } from "./untrusted-fields.ts";

const ON_THE_CARD =
  "name description sensitivity severity untrusted private outbound approval required_role test_requirements".split(
    " ",
  );

/** A card shows the values that the evaluator would use, with the defaults filled in. */
function cardOf(config: Config, tool: ToolPolicy): ToolCard {
  const policy = { version: 1 as const, tools: [tool], guard: config.guard };
  const resolved = resolveTool(withoutFixture(policy), tool.name);
  return {
    name: tool.name,
    description: tool.description ?? "",
    sensitivity: resolved.sensitivity,
    severity: tool.severity,
    untrusted: resolved.untrustedFields ?? resolved.untrusted,
    fieldWarning: fieldWarning(tool),
    private: tool.private ?? false,
    outbound: tool.outbound ?? false,
    approval: tool.approval ?? false,
    requiredRole: tool.required_role ?? undefined,
    requirements: requirementsOf(tool),
    otherSettings: Object.keys(tool).filter((key) => !ON_THE_CARD.includes(key)),
    isAction: actionsOf(config).includes(tool),
  };
}

export function configViewOf(file: ConfigFile): ConfigView {
  const reading = file.read();
  const shared = { file: file.name, revision: reading.revision };
  if (reading.state === "missing") return { ...shared, state: "missing" };
  if (reading.state === "broken") return { ...shared, state: "broken", problems: reading.problems.map(formatProblem) };
  const { config } = reading;
  return {
    ...shared,
    state: "valid",
    tools: (config.tools ?? []).map((tool) => cardOf(config, tool)),
    roles: config.roles ?? [],
    risks: (config.accept ?? []).map((risk) => ({ ...risk, isExpired: isExpired(risk) })),
    hasFixtures: [config.fixtures ?? []].flat().length > 0,
  };
}
