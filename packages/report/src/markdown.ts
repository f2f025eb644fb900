// report.md, which is also the GitHub step summary.
import type { Reporter, RunView, Scan } from "@trust-boundary/contract";
import { categoryOf, clip } from "@trust-boundary/evaluator";
import { pluginWarnings } from "./core/causes.ts";
import { codeBlock, codeSpan, shortCodeSpan } from "./core/escape.ts";
import { FINDING_HELP } from "./core/finding-help.ts";
import { detailsOf, evidenceFolderOf, labelOf } from "./core/outcome-text.ts";
import { FailedOutcomes, type FindingGroup, MAX_TEXT_LENGTH, type Outcome } from "./core/outcomes.ts";
import { inputWarnings } from "./core/warnings.ts";
import { markdownHead } from "./markdown-head.ts";
import { matrixRows } from "./markdown-matrix.ts";
import { scanEntries } from "./scan/entries.ts";
import { acceptedLines } from "./scan/findings.ts";
import { closedItems, entryText, pictureText } from "./scan/markdown.ts";
import { scopeFacts } from "./scope.ts";

/** The size of each section. With the head and the lists, they stay below GitHub's limit of 1 MiB. */
const MAX_BYTES = { matrix: 100_000, picture: 50_000, cases: 660_000, findings: 500_000, list: 30_000 };
/** This keeps one case from filling its whole section. */
const MAX_FINDING_GROUPS = 20;
const MAX_CASES_PER_CAUSE = 10;

function findingGroupLines({ code, messages }: FindingGroup): string[] {
  const { title, why } = FINDING_HELP[code];
  return [`- **${title}** (\`${code}\`). ${why}`, ...messages.map((message) => `  - ${codeSpan(message)}`)];
}

function caseText(outcome: Outcome): string {
  const { title, location, findingGroups } = outcome;
  const fixes = new Set(findingGroups.map(({ code }) => FINDING_HELP[code].fix));
  const hidden = findingGroups.length - MAX_FINDING_GROUPS;
  const lines = [
    `### ${labelOf(outcome)} ${shortCodeSpan(outcome.id)}`,
    "",
    ...(title ? [shortCodeSpan(title), ""] : []),
    ...findingGroups.slice(0, MAX_FINDING_GROUPS).flatMap(findingGroupLines),
    ...(hidden > 0 ? [`- ${hidden} more are in \`verdicts.jsonl\`.`] : []),
    ...detailsOf(outcome).map(([label, value]) => `- ${label}: ${codeSpan(value)}`),
    ...[...fixes].map((fix) => `- Next: ${fix}`),
    `- From ${shortCodeSpan(`${location.file}:${location.line}`)}, with evidence in ${shortCodeSpan(evidenceFolderOf(outcome))}`,
  ];
  return `\n${lines.join("\n")}\n`;
}

function* caseTexts(outcomes: Iterable<Outcome>): Generator<string> {
  for (const outcome of outcomes) yield caseText(outcome);
}

/** Yields as many whole pieces as fit. `cutNote` gets the number that were shown, and says where the rest are. */
function* section(heading: string, pieces: Iterable<string>, maxBytes: number, cutNote: CutNote): Generator<string> {
  let [shown, bytes] = [0, 0];
  for (const piece of pieces) {
    if (shown === 0) yield `\n## ${heading}\n`;
    bytes += Buffer.byteLength(piece);
    if (bytes > maxBytes) return yield `\n**Cut for size:** ${cutNote(shown)}.\n`;
    yield piece;
    shown++;
  }
}

function listSection(heading: string, items: string[], cutNote: CutNote): Generator<string> {
  const pieces = items.map((item, index) => `${index === 0 ? "\n" : ""}- ${item}\n`);
  return section(heading, pieces, MAX_BYTES.list, cutNote);
}

type CutNote = (shown: number) => string;
const moreIn = (file: string, total: number, shown: number): string => `${total - shown} more are in \`${file}\``;

function permissionItems({ summary: { permissions = [] } }: RunView): string[] {
  return permissions.map(
    ({ category, cases, permission_compliance, execution_correctness }) =>
      `${shortCodeSpan(category)}: compliance ${permission_compliance} of ${cases}, correctness ${execution_correctness} of ${cases}`,
  );
}

function causeItems({ summary: { triage = [] } }: RunView, urgent: Iterable<Outcome> | undefined): string[] {
  const namedByCause = new Map(triage.map(({ category }): [string | undefined, Outcome[]] => [category, []]));
  for (const outcome of urgent ?? []) {
    const named = namedByCause.get(outcome.triage?.category);
    if (named && named.length < MAX_CASES_PER_CAUSE) named.push(outcome);
  }
  return triage.map(({ category, cases }) => {
    const { title, meaning, isBuiltIn } = categoryOf(category);
    const head = isBuiltIn ? `**${title}: ${cases}** (\`${category}\`)` : `${codeSpan(category)}: **${cases}**`;
    const named = namedByCause.get(category) ?? [];
    return [
      `${head}. ${meaning}`,
      ...named.map((outcome) => `  - ${labelOf(outcome)} ${shortCodeSpan(outcome.id)}`),
      ...(urgent && cases > named.length ? [`  - ${cases - named.length} more, in \`triage.jsonl\``] : []),
    ].join("\n");
  });
}

function textList(heading: string, items: string[] | undefined, file: string): Generator<string> {
  const spans = (items ?? []).map((item) => codeSpan(clip(item, MAX_TEXT_LENGTH)));
  return listSection(heading, spans, (shown) => moreIn(file, spans.length, shown));
}

function* scanSections(run: RunView, scan: Scan, outcomes: FailedOutcomes): Generator<string> {
  const entries = scanEntries(run, outcomes.mostUrgentFirst(run), outcomes.configFile);
  const inScan = (): string => "the rest is in `scan.json`";
  const warnings = (scan.warnings ?? []).map(({ sink, message }) => `${shortCodeSpan(sink)}: ${codeSpan(message)}`);
  const guard = scan.advice
    ? [`\n${codeBlock(scan.advice)}\n\nTo ask a person, the graph needs a checkpointer.\n`]
    : [];
  yield* section("Findings", entries.map(entryText), MAX_BYTES.findings, inScan);
  yield* section("Lines that add the guard", guard, MAX_BYTES.list, inScan);
  yield* textList("Accepted risks", acceptedLines(run), "scan.json");
  yield* listSection("Warnings", warnings, inScan);
  yield* section("Matrix", matrixRows(scan.paths), MAX_BYTES.matrix, inScan);
  yield* section("Graph", pictureText(run), MAX_BYTES.picture, inScan);
  yield* listSection("Why paths are closed", closedItems(scan), inScan);
}

export function markdownReporter(): Reporter {
  const outcomes = new FailedOutcomes();
  return {
    file: "report.md",
    add: (view) => outcomes.add(view),
    *finish(run: RunView) {
      const { scan, baseline, summary } = run;
      const inTriage = (): string => "the rest is in `triage.jsonl`";
      const inVerdicts = (shown: number): string => moreIn("verdicts.jsonl", summary.total - summary.pass, shown);
      const warnings = pluginWarnings(summary).map(({ message }) => codeSpan(message));
      const classes = permissionItems(run);
      const scope = scopeFacts(run).map(([label, value]) => `${label}: ${codeSpan(clip(value, MAX_TEXT_LENGTH))}`);
      yield markdownHead(run);
      const aboutInput = inputWarnings(summary).map((parts) => parts.join(": "));
      yield* textList("Warnings about the config and fixtures", aboutInput, "summary.json");
      if (scan) yield* scanSections(run, scan, outcomes);
      yield* listSection("Permissions by class", classes, (shown) => moreIn("summary.json", classes.length, shown));
      // A scan's findings have named its cases already.
      yield* listSection("By cause", causeItems(run, scan ? undefined : outcomes.mostUrgentFirst(run)), inTriage);
      yield* listSection("Plugins that misbehaved", warnings, inTriage);
      const cases = caseTexts(scan ? [] : outcomes.mostUrgentFirst(run));
      yield* section("What did not pass", cases, MAX_BYTES.cases, inVerdicts);
      yield* textList("Vanished since the baseline", baseline?.vanished, "baseline.json");
      yield* textList("Fixed since the baseline", baseline?.fixed, "baseline.json");
      yield* listSection("What this rests on", scope, () => "the rest is in `policy.json`");
    },
  };
}
