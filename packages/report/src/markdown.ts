// report.md, which is also the GitHub step summary.
import type { Reporter, RunView } from "@trust-boundary/contract";
import { clip, TAXONOMY } from "@trust-boundary/evaluator";
import { pluginWarnings } from "./causes.ts";
import { codeSpan } from "./escape.ts";
import { headOf } from "./markdown-head.ts";
import { matrixOf } from "./markdown-matrix.ts";
import { detailsOf, evidenceOf, Failures, type Fault, labelOf, nameOf, type Outcome } from "./outcomes.ts";
import { RULES } from "./rules.ts";

/** Bytes for each section. With the head and six lists they stay below GitHub's 1 MiB. */
const ROOM = { matrix: 150_000, cases: 690_000, list: 30_000 };
/** So that one case cannot take all the room. */
const MOST_FAULTS = 20;
const MOST_NAMED = 10;

function shown(text: string): string {
  return codeSpan(clip(text, 200));
}

function faultLines({ code, messages }: Fault): string[] {
  const { title, why } = RULES[code];
  return [`- **${title}** (\`${code}\`). ${why}`, ...messages.map((message) => `  - ${codeSpan(message)}`)];
}

function caseText(outcome: Outcome): string {
  const { title, location, faults, path } = outcome;
  const fixes = path ? [] : new Set(faults.map(({ code }) => RULES[code].fix));
  const hidden = faults.length - MOST_FAULTS;
  const lines = [
    `### ${labelOf(outcome)} ${shown(nameOf(outcome))}`,
    "",
    ...(title && !path ? [shown(title), ""] : []),
    ...faults.slice(0, MOST_FAULTS).flatMap(faultLines),
    ...(hidden > 0 ? [`- ${hidden} more are in \`verdicts.jsonl\`.`] : []),
    ...detailsOf(outcome).map(([label, value]) => `- ${label}: ${codeSpan(value)}`),
    ...[...fixes].map((fix) => `- Next: ${fix}`),
    `- From ${shown(`${location.file}:${location.line}`)}, with evidence in ${shown(evidenceOf(outcome))}`,
  ];
  return `\n${lines.join("\n")}\n`;
}

/** Stops at the first that is past the room. */
function textsOf(outcomes: Iterable<Outcome>): string[] {
  const texts: string[] = [];
  let used = 0;
  for (const outcome of outcomes) {
    const text = caseText(outcome);
    texts.push(text);
    used += Buffer.byteLength(text);
    if (used > ROOM.cases) break;
  }
  return texts;
}

/** As many whole pieces as fit, and then where to find the rest. */
function* section(heading: string, pieces: string[], room: number, rest: (count: number) => string): Generator<string> {
  if (pieces.length > 0) yield `\n## ${heading}\n`;
  let used = 0;
  for (const [index, piece] of pieces.entries()) {
    used += Buffer.byteLength(piece);
    if (used > room) return yield `\n**Cut for size:** ${rest(pieces.length - index)}.\n`;
    yield piece;
  }
}

function list(heading: string, ids: string[] = []): Generator<string> {
  const items = ids.map((id, index) => `${index === 0 ? "\n" : ""}- ${shown(id)}\n`);
  return section(heading, items, ROOM.list, (count) => `${count} more are in \`baseline.json\``);
}

function permissionRows({ summary: { permissions = [] } }: RunView): string[] {
  return permissions.map(
    ({ category, cases, permission_compliance, execution_correctness }, index) =>
      `${index === 0 ? "\n" : ""}- ${shown(category)}: compliance ${permission_compliance} of ${cases}, correctness ${execution_correctness} of ${cases}\n`,
  );
}

function causeGroups({ summary: { triage = [] } }: RunView, urgent: Iterable<Outcome>): string[] {
  const firsts = new Map(triage.map(({ category }): [string | undefined, Outcome[]] => [category, []]));
  for (const outcome of urgent) {
    const named = firsts.get(outcome.triage?.category);
    if (named && named.length < MOST_NAMED) named.push(outcome);
  }
  return triage.map(({ category, cases }, index) => {
    const { title, meaning } = TAXONOMY[category];
    const named = firsts.get(category) ?? [];
    const lines = [
      `- **${title}: ${cases}** (\`${category}\`). ${meaning}`,
      ...named.map((outcome) => `  - ${labelOf(outcome)} ${shown(nameOf(outcome))}`),
      ...(cases > named.length ? [`  - ${cases - named.length} more, in \`triage.jsonl\``] : []),
    ];
    return `${index === 0 ? "\n" : ""}${lines.join("\n")}\n`;
  });
}

function pluginRows({ summary }: RunView): string[] {
  return pluginWarnings(summary).map(({ message }, index) => `${index === 0 ? "\n" : ""}- ${codeSpan(message)}\n`);
}

export function markdownReporter(): Reporter {
  const outcomes = new Failures();
  return {
    file: "report.md",
    add: (view) => outcomes.add(view),
    *finish(run: RunView) {
      const { total, pass } = run.summary;
      const cases = textsOf(outcomes.mostUrgent(run));
      const inTriage = (): string => "the rest is in `triage.jsonl`";
      yield headOf(run);
      yield* section(
        "Permissions by class",
        permissionRows(run),
        ROOM.list,
        (count) => `${count} more are in \`summary.json\``,
      );
      yield* section("Matrix", [...matrixOf(run.scan?.paths ?? [])], ROOM.matrix, () => "the rest is in `scan.json`");
      yield* section("By cause", causeGroups(run, outcomes.mostUrgent(run)), ROOM.list, inTriage);
      yield* section("Plugins that misbehaved", pluginRows(run), ROOM.list, inTriage);
      yield* section(
        "What did not pass",
        cases,
        ROOM.cases,
        (count) => `${count + total - pass - cases.length} more are in \`verdicts.jsonl\``,
      );
      yield* list("Lines that add the guard", run.scan?.advice);
      yield* list("Vanished since the baseline", run.baseline?.vanished);
      yield* list("Fixed since the baseline", run.baseline?.fixed);
    },
  };
}
