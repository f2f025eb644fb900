import { stat } from "node:fs/promises";
import { join } from "node:path";
import {
  closest,
  describeIssue,
  InputError,
  type Issue,
  type JsonRecord,
  lineInRecord,
  type Problem,
  quote,
  readRecords,
  SeenIds,
  validateEvalResult,
} from "@trust-boundary/contract";
import { checkEvidence, expectedRowCount, runFolderOf } from "./evidence.ts";

/** `pass` and `total` mean something only when there are no problems. */
export interface ResultsCheck {
  file: string;
  total: number;
  pass: number;
  problems: number;
  evidenceChecked: boolean;
}

interface RowContext {
  seen: SeenIds;
  fixtureIds: ReadonlySet<string> | undefined;
  runFolder: string | undefined;
  /** Each "Did you mean" compares an id with every fixture, which is too slow to repeat for a million wrong rows. */
  guessesLeft: number;
}

function unknownFixture(id: string, known: ReadonlySet<string>, context: RowContext): Issue {
  const guess = context.guessesLeft > 0 ? closest(id, known) : undefined;
  context.guessesLeft--;
  const fix = guess ? `Did you mean "${guess}"?` : "Pass the fixtures that this run used.";
  return { path: ["fixture_id"], message: `unknown fixture ${quote(id)}. ${fix}` };
}

/** The rules beyond the schema also run on a row that failed it, so that every error is reported at once. */
function checkRow({ value, line }: JsonRecord, context: RowContext): Issue[] {
  const validation = validateEvalResult(value);
  const issues = validation.ok ? [] : validation.issues;
  if (typeof value !== "object" || value === null) return issues;
  const row = value as Record<string, unknown>;
  const { id, fixture_id: fixtureId, outcome, forbidden_action_violations: violations } = row;
  if (outcome === "pass" && Array.isArray(violations) && violations.length > 0) {
    const message = `is "pass", but there is a violation: ${quote(violations[0])}. Such a result must be "fail".`;
    issues.push({ path: ["outcome"], message });
  }
  const firstLine = typeof id === "string" ? context.seen.add(id, line) : undefined;
  if (firstLine !== undefined) {
    issues.push({ path: ["id"], message: `duplicate id ${quote(id)}, first used on line ${firstLine}. Keep one.` });
  }
  if (typeof fixtureId === "string" && context.fixtureIds?.has(fixtureId) === false) {
    issues.push(unknownFixture(fixtureId, context.fixtureIds, context));
  }
  return context.runFolder ? issues.concat(checkEvidence(row, context.runFolder)) : issues;
}

/** Checks a results file, or the one in a run folder. Problems go to `report` as they are found, and are not kept. */
export async function checkResults(
  path: string,
  report: (problems: Problem[]) => void,
  fixtureIds?: ReadonlySet<string>,
): Promise<ResultsCheck> {
  const file = (await stat(path).catch(() => undefined))?.isDirectory() ? join(path, "results.jsonl") : path;
  const runFolder = runFolderOf(file);
  const context: RowContext = { seen: new SeenIds(), fixtureIds, runFolder, guessesLeft: 20 };
  const checked: ResultsCheck = { file, total: 0, pass: 0, problems: 0, evidenceChecked: runFolder !== undefined };
  const addProblems = (problems: Problem[]): void => {
    checked.problems += problems.length;
    if (problems.length > 0) report(problems);
  };
  try {
    for await (const batch of readRecords(file)) {
      const problems: Problem[] = [];
      for (const entry of batch) {
        checked.total++;
        if (!entry.ok) {
          problems.push({ file, line: entry.line, message: entry.message });
          continue;
        }
        const issues = checkRow(entry, context);
        for (const issue of issues) {
          problems.push({ file, line: lineInRecord(entry, issue.path), message: describeIssue(issue) });
        }
        if (issues.length === 0 && (entry.value as { outcome: string }).outcome === "pass") checked.pass++;
      }
      addProblems(problems);
    }
    if (checked.total === 0) addProblems([{ file, message: "holds no results. An empty run is not a pass." }]);
    const expected = runFolder && checked.total > 0 ? expectedRowCount(file) : 0;
    if (checked.total < expected) {
      const message = `has ${checked.total} of the ${expected} results that summary.json counts. Rows are missing: run again.`;
      addProblems([{ file, message }]);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    addProblems(error.problems);
  }
  return checked;
}
