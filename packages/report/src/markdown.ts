// report.md, which is also the GitHub step summary.
import type { Reporter, RunView } from "@trust-boundary/contract";
import { TAXONOMY } from "@trust-boundary/evaluator";
import { pluginWarnings } from "./causes.ts";
import { codeSpan, shortCodeSpan } from "./escape.ts";
import { FINDING_HELP } from "./finding-help.ts";
import { markdownHead } from "./markdown-head.ts";
import { matrixRows } from "./markdown-matrix.ts";
import { detailsOf, evidenceFolderOf, labelOf, nameOf } from "./outcome-text.ts";
import { FailedOutcomes, type FindingGroup, type Outcome } from "./outcomes.ts";

/** The size of each section. With the head and seven lists, they stay below GitHub's limit of 1 MiB. */
const MAX_BYTES = { matrix: 150_000, cases: 660_000, list: 30_000 };
/** This keeps one case from filling its whole section. */
const MAX_FINDING_GROUPS = 20;
const MAX_CASES_PER_CAUSE = 10;

function findingGroupLines({ code, messages }: FindingGroup): string[] {
  const { title, why } = FINDING_HELP[code];
  return [`- **${title}** (\`${code}\`). ${why}`, ...messages.map((message) => `  - ${codeSpan(message)}`)];
}

function caseText(outcome: Outcome): string {
  const { title, location, findingGroups, path } = outcome;
  const fixes = path ? [] : new Set(findingGroups.map(({ code }) => FINDING_HELP[code].fix));
  const hidden = findingGroups.length - MAX_FINDING_GROUPS;
  const lines = [
    `### ${labelOf(outcome)} ${shortCodeSpan(nameOf(outcome))}`,
    "",
    ...(title && !path ? [shortCodeSpan(title), ""] : []),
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

function causeItems({ summary: { triage = [] } }: RunView, urgent: Iterable<Outcome>): string[] {
  const namedByCause = new Map(triage.map(({ category }): [string | undefined, Outcome[]] => [category, []]));
  for (const outcome of urgent) {
    const named = namedByCause.get(outcome.triage?.category);
    if (named && named.length < MAX_CASES_PER_CAUSE) named.push(outcome);
  }
  return triage.map(({ category, cases }) => {
    const { title, meaning } = TAXONOMY[category];
    const named = namedByCause.get(category) ?? [];
    return [
      `**${title}: ${cases}** (\`${category}\`). ${meaning}`,
      ...named.map((outcome) => `  - ${labelOf(outcome)} ${shortCodeSpan(nameOf(outcome))}`),
      ...(cases > named.length ? [`  - ${cases - named.length} more, in \`triage.jsonl\``] : []),
    ].join("\n");
  });
}

export function markdownReporter(): Reporter {
  const outcomes = new FailedOutcomes();
  return {
    file: "report.md",
    add: (view) => outcomes.add(view),
    *finish(run: RunView) {
      const { total, pass } = run.summary;
      const cases = caseTexts(outcomes.mostUrgentFirst(run));
      const inTriage = (): string => "the rest is in `triage.jsonl`";
      const warnings = pluginWarnings(run.summary).map(({ message }) => codeSpan(message));
      const [classes, matrix] = [permissionItems(run), matrixRows(run.scan?.paths ?? [])];
      const codeList = (heading: string, items: string[] = []): Generator<string> =>
        listSection(heading, items.map(shortCodeSpan), (shown) => moreIn("baseline.json", items.length, shown));
      yield markdownHead(run);
      yield* listSection("Permissions by class", classes, (shown) => moreIn("summary.json", classes.length, shown));
      yield* section("Matrix", matrix, MAX_BYTES.matrix, () => "the rest is in `scan.json`");
      const loose = (run.scan?.warnings ?? []).map(
        ({ sink, message }) => `${shortCodeSpan(sink)}: ${codeSpan(message)}`,
      );
      yield* listSection("Warnings", loose, (shown) => moreIn("scan.json", loose.length, shown));
      yield* listSection("By cause", causeItems(run, outcomes.mostUrgentFirst(run)), inTriage);
      yield* listSection("Plugins that misbehaved", warnings, inTriage);
      const inVerdicts = (shown: number): string => moreIn("verdicts.jsonl", total - pass, shown);
      yield* section("What did not pass", cases, MAX_BYTES.cases, inVerdicts);
      yield* codeList("Lines that add the guard", run.scan?.advice);
      yield* codeList("Vanished since the baseline", run.baseline?.vanished);
      yield* codeList("Fixed since the baseline", run.baseline?.fixed);
    },
  };
}
