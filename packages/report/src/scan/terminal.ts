// Prints the result of a scan in a terminal.
import {
  type Comparison,
  counted,
  escapeForTerminal,
  type PathState,
  type RunView,
  type Scan,
} from "@trust-boundary/contract";
import { clip, showList } from "@trust-boundary/evaluator";
import { causeLines } from "../core/causes.ts";
import { comparisonLine } from "../core/comparison-line.ts";
import { LEAKS_NOT_TESTED } from "../core/outcome-text.ts";
import { type Output, type Palette, paletteFor } from "../core/progress.ts";
import { closedGroups, showStopped } from "./closed.ts";
import { POLICY_WEAKENED } from "./entries.ts";
import {
  acceptedLines,
  findingsOf,
  namesOf,
  type ReportedFinding,
  showLocation,
  unknownGroups,
  weakenedLines,
} from "./findings.ts";
import { matrixLines } from "./terminal-matrix.ts";

type ScanView = Pick<RunView, "summary" | "baseline"> & { scan: Scan };

const STATES: PathState[] = ["open", "unknown", "gated", "blocked", "allowed", "isolated"];
/** With more findings than this, their routes and arguments are left to the reports. */
const MAX_DETAILED = 4;
const MAX_CLOSED = 12;
const LABEL_WIDTH = 11;

function detail(label: string, text: string | undefined): string[] {
  const head = label === "" ? "" : `${label}:`;
  return text === undefined || text === "" ? [] : [`  ${head.padEnd(LABEL_WIDTH)}${escapeForTerminal(text)}`];
}

function findingLines(finding: ReportedFinding, paint: Palette, isDetailed: boolean): string[] {
  const { sink, severity, location, advice, lines, paths } = finding;
  const [{ route, role, kind, reason, expired, arguments: args }] = paths;
  const label = paint[severity === "critical" || severity === "high" ? "red" : "yellow"](severity.toUpperCase());
  const place = location ? ` ${paint.dim(`(${escapeForTerminal(showLocation(location))})`)}` : "";
  const sources = showList(
    namesOf(
      paths.filter(({ accepted }) => !accepted),
      "source",
    ).map(escapeForTerminal),
  );
  const evidence = [
    ...detail("route", route?.join(" > ")),
    ...(kind === "tool" ? detail("arguments", args && clip(JSON.stringify(args), 300)) : detail("what", reason)),
    ...detail("role", role),
  ];
  return [
    ...(isDetailed ? [""] : []),
    `${paint.bold(`${label} ${escapeForTerminal(sink)}`)}${place} is open from ${sources}`,
    ...detail("expired", expired && `${expired.owner} accepted it until ${expired.until}`),
    ...(isDetailed ? evidence : []),
    ...detail("fix", advice),
    ...lines.flatMap((line) => detail("", line)),
  ];
}

function unknownLines(view: ScanView, paint: Palette): string[] {
  return unknownGroups(view).flatMap(({ paths, isKnown }) => {
    const [{ reason, config = "" }] = paths;
    const names = (side: "source" | "sink"): string => showList(namesOf(paths, side).map(escapeForTerminal));
    const lines = [
      "",
      `${paint.yellow(paint.bold("UNKNOWN"))} ${names("source")} -> ${names("sink")}`,
      ...detail("why", reason),
      ...config.split("\n").flatMap((line, at) => detail(at === 0 ? "to settle" : "and", line)),
    ];
    return isKnown ? [] : lines;
  });
}

/** For each sink that code or a person held, the place that stopped the most attempts. */
function closedLines({ paths }: Scan, paint: Palette): string[] {
  const lines = closedGroups(paths).flatMap((group) => {
    const [{ state, sink }] = group;
    const stopped = showStopped(group);
    return stopped === undefined ? [] : `${paint.green(state)} ${escapeForTerminal(`${sink}: ${stopped}`)}`;
  });
  const rest = lines.length > MAX_CLOSED ? [`${lines.length - MAX_CLOSED} more are in the reports.`] : [];
  return lines.length > 0 ? ["", ...lines.slice(0, MAX_CLOSED), ...rest] : [];
}

function block(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? ["", heading, ...lines.map((line) => `  ${escapeForTerminal(line)}`)] : [];
}

export function weakenedBlock(baseline: Comparison | undefined, paint: Palette): string[] {
  const changes = weakenedLines({ baseline }).map((line) => `  ${escapeForTerminal(line)}`);
  if (changes.length === 0) return [];
  return ["", `${paint.red(paint.bold("WEAKER POLICY"))} than the baseline's`, ...changes, `  ${POLICY_WEAKENED.fix}`];
}

function warningLines({ warnings = [] }: Scan, paint: Palette): string[] {
  return warnings.flatMap(({ sink, message }) =>
    block(`${paint.yellow(paint.bold("WARNING"))} ${escapeForTerminal(sink)}`, [message]),
  );
}

function totalsLines({ paths, runs }: Scan, findings: ReportedFinding[]): string[] {
  const shown = STATES.filter((state) => state !== "allowed" || paths.some((path) => path.state === state));
  const counts = shown.map((state) => `${paths.filter((path) => path.state === state).length} ${state}`);
  const kinds = findings.map(({ standing, severity }) => standing ?? severity);
  const byKind = [...new Set(kinds)].map((kind) => `${kinds.filter((each) => each === kind).length} ${kind}`);
  return [
    ...(findings.length > 0 ? [`${counted(findings.length, "finding")}: ${byKind.join(", ")}`] : []),
    `${counts.join(", ")}, out of ${counted(paths.length, "path")} (${counted(runs, "run")})`,
  ];
}

function scopeLines({ scope, paths }: Scan): string[] {
  if (!scope || paths.length === 0) return [];
  const { nodes, trusted = [], low = [] } = scope;
  const named = (label: string, names: string[]): string[] =>
    names.length > 0 ? [`${label}: ${showList(names)}.`] : [];
  const ran = nodes && `${nodes.ran.length} of ${counted(nodes.ran.length + nodes.not_run.length, "node")} ran.`;
  const parts = [`Scope: a harmless marker stood for the attack. ${ran ?? ""}`.trim()];
  parts.push(...named("Trusted", trusted), ...named("Low, so not sinks", low));
  return [escapeForTerminal(parts.join(" ")), ...(scope.leaks === "not tested" ? [LEAKS_NOT_TESTED] : [])];
}

export function printScan(view: ScanView, folder: string, out: Output): void {
  const { scan, baseline, summary } = view;
  const { paths, note, advice = [] } = scan;
  const paint = paletteFor(out);
  const findings = findingsOf(view);
  const counting = findings.filter(({ standing }) => standing === undefined);
  const isDetailed = counting.length <= MAX_DETAILED;
  const results = [
    ...matrixLines(paths, paint, out.columns ?? 120),
    ...(isDetailed ? [] : [""]),
    ...counting.flatMap((finding) => findingLines(finding, paint, isDetailed)),
    ...block(
      "The guard enforces the config's lines, and needs a checkpointer to ask a person. To add it:",
      counting.length > 0 ? advice : [],
    ),
    ...unknownLines(view, paint),
    ...(counting.length === 0 ? closedLines(scan, paint) : []),
  ];
  const lines = [
    ...(paths.length > 0 ? results : []),
    ...warningLines(scan, paint),
    ...block("Accepted risks:", acceptedLines(view)),
    ...weakenedBlock(baseline, paint),
    ...(paths.length > 0 ? ["", ...causeLines(summary), ...totalsLines(scan, findings)] : []),
    ...(note === undefined ? [] : ["", escapeForTerminal(note)]),
    ...scopeLines(scan),
    ...(baseline ? [`Against the baseline: ${comparisonLine(baseline)}`] : []),
  ];
  const fixturesNote = findings.length > 0 ? ", with each open path as a fixture in open/" : "";
  out.write(`${lines.join("\n")}\nEvidence: ${escapeForTerminal(folder)}${fixturesNote}\n`);
}
