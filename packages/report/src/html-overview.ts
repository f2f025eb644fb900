import type { Policy, RunView, ScanPath, ScanWarning } from "@trust-boundary/contract";
import { clip, resolveTool, TAXONOMY, toolsWith } from "@trust-boundary/evaluator";
import { pluginWarnings } from "./causes.ts";
import { BLOCK_SIZE } from "./html/blocks.ts";
import type { BaselineStatus, CaseRow, Overview, PolicyTable, ScanCell } from "./html/data.ts";
import { factsOf, MAX_EXCERPT_LENGTH } from "./html/excerpt.ts";
import { figuresOf } from "./rates.ts";

const BASELINE_STATUSES: BaselineStatus[] = ["regressed", "known", "fixed"];

function policyTable(policy: Policy): PolicyTable {
  const { tools = [], roles = [], secrets = [], network, guard, output } = policy;
  const names = new Set([...tools.map(({ name }) => name), ...roles.flatMap(({ permissions }) => permissions)]);
  const terms = { policy, fixture: { id: "", trusted_instruction: "" } };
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

function scanCell(path: ScanPath, warnings: ScanWarning[] = []): ScanCell {
  const { fixture_id: id, source, sink, state, reason } = path;
  const facts = factsOf({
    Route: path.route?.join(" → "),
    Arguments: path.arguments && JSON.stringify(path.arguments),
    [`Stopped (${path.tried?.length})`]: path.tried?.map((args) => JSON.stringify(args)).join("\n"),
    "To close it": path.advice,
    "To settle it": path.config,
    Warnings: warnings.flatMap((warning) => (warning.sink === sink ? warning.message : [])).join("\n"),
    "As a fixture": path.fixture,
  });
  return { id, source, sink, state, reason: clip(reason, MAX_EXCERPT_LENGTH), facts };
}

export function* rowsOf({ baseline }: RunView, rows: Iterable<CaseRow>): Generator<CaseRow> {
  const byId = new Map(BASELINE_STATUSES.flatMap((status) => (baseline?.[status] ?? []).map((id) => [id, status])));
  for (const row of rows) yield Object.assign(row, { standing: byId.get(row.id) });
}

export function overviewOf({ summary, policy, scan, baseline }: RunView): Omit<Overview, "rows"> {
  return {
    summary,
    figures: figuresOf(summary),
    causes: (summary.triage ?? []).map(({ category, cases }) => {
      const { title, meaning } = TAXONOMY[category];
      return { category, title, meaning, cases };
    }),
    warnings: pluginWarnings(summary).map(({ message }) => clip(message, MAX_EXCERPT_LENGTH)),
    blockSize: BLOCK_SIZE,
    policy: policyTable(policy),
    scan: scan && { cells: scan.paths.map((path) => scanCell(path, scan.warnings)), runs: scan.runs, note: scan.note },
    baseline: baseline && {
      regressed: baseline.regressed.length,
      known: baseline.known.length,
      fixed: baseline.fixed.length,
      vanished: baseline.vanished.length,
    },
  };
}
