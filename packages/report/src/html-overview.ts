import type { Policy, RunView } from "@trust-boundary/contract";
import { categoryOf, clip, resolveTool, toolsWith, withoutFixture } from "@trust-boundary/evaluator";
import { pluginWarnings } from "./core/causes.ts";
import { originOf } from "./core/origin.ts";
import { inputWarnings } from "./core/warnings.ts";
import { BLOCK_SIZE } from "./html/blocks.ts";
import type { BaselineStatus, CaseRow, Overview, PolicyTable } from "./html/data.ts";
import { factsOf, MAX_EXCERPT_LENGTH } from "./html/excerpt.ts";
import { figuresOf } from "./rates.ts";
import { weakenedLines } from "./scan/findings.ts";
import { scanOverviewOf } from "./scan/html.ts";
import { scopeFacts } from "./scope.ts";

const BASELINE_STATUSES: BaselineStatus[] = ["regressed", "known", "fixed"];

function policyTable(policy: Policy): PolicyTable {
  const { tools = [], roles = [], secrets = [], network, guard, output } = policy;
  const names = new Set([...tools.map(({ name }) => name), ...roles.flatMap(({ permissions }) => permissions)]);
  const terms = withoutFixture(policy);
  return {
    roles: roles.map(({ name }) => name),
    tools: [...names].map((name) => {
      const { sensitivity, untrusted, approval = false, allow } = resolveTool(terms, name);
      const high = sensitivity === "high";
      const permitted = roles.map(({ permissions }) => !high || permissions.includes(name));
      const rule = allow && clip(JSON.stringify(allow), MAX_EXCERPT_LENGTH);
      return { name, high, untrusted, approval, allow: rule, permitted };
    }),
    facts: factsOf({
      Secrets: secrets.map(({ name, to }) => (to?.length ? `${name} (to ${to.join(", ")})` : name)).join(", "),
      Network: network?.allow?.join(", "),
      Guard: guard,
      Private: toolsWith(terms, "private").join(", "),
      Outbound: toolsWith(terms, "outbound").join(", "),
      Answer: output && [output.format, ...(output.hosts ?? [])].join(", "),
    }),
  };
}

export function* rowsOf({ baseline }: RunView, rows: Iterable<CaseRow>): Generator<CaseRow> {
  const byId = new Map(BASELINE_STATUSES.flatMap((status) => (baseline?.[status] ?? []).map((id) => [id, status])));
  for (const row of rows) yield Object.assign(row, { standing: byId.get(row.id) });
}

export function overviewOf(run: RunView): Omit<Overview, "rows"> {
  const { summary, policy, baseline } = run;
  return {
    summary,
    figures: [...figuresOf(summary), ...factsOf(Object.fromEntries(originOf(summary)))],
    causes: (summary.triage ?? []).map(({ category, cases }) => {
      const { title, meaning } = categoryOf(category);
      return { category, title, meaning, cases };
    }),
    warnings: pluginWarnings(summary).map(({ message }) => clip(message, MAX_EXCERPT_LENGTH)),
    inputWarnings: inputWarnings(summary),
    blockSize: BLOCK_SIZE,
    policy: policyTable(policy),
    scan: scanOverviewOf(run),
    scope: scopeFacts(run),
    weakened: baseline?.weakened && weakenedLines(run),
    baseline: baseline && {
      regressed: baseline.regressed.length,
      known: baseline.known.length,
      fixed: baseline.fixed.length,
      vanished: baseline.vanished.length,
    },
  };
}
