import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { counted, decodeText, inputError } from "@trust-boundary/contract";
import { checkResults } from "./check-results.ts";
import { printProblems } from "./command.ts";

/** A result is only pass or fail. A run's summary can say how many of the fails were inconclusive or errors. */
export interface Totals {
  total: number;
  pass: number;
  fail: number;
  inconclusive?: number;
  error?: number;
}

type FullTotals = Required<Totals>;

async function readSummary(file: string): Promise<FullTotals | undefined> {
  try {
    const { total, pass, fail, inconclusive, error } = JSON.parse(decodeText(await readFile(file), file));
    const summary: FullTotals = { total, pass, fail, inconclusive, error };
    return Object.values(summary).every((number) => Number.isInteger(number) && number >= 0) ? summary : undefined;
  } catch {
    return undefined;
  }
}

/** A summary that agrees with the results adds detail. One that shows them to be incomplete or too good is an error. */
async function withSummary(totals: Totals, file: string): Promise<Totals> {
  const summary = await readSummary(file);
  if (summary) {
    const notPassed = summary.fail + summary.inconclusive + summary.error;
    if (summary.total === totals.total && summary.pass === totals.pass && notPassed === totals.fail) return summary;
    if (summary.total > totals.total) {
      const message = `counts ${counted(summary.total, "case")}, but results.jsonl has ${totals.total}. Rows are missing: run again.`;
      throw inputError(file, message);
    }
    if (notPassed > 0 && totals.fail === 0) {
      const message = `counts ${counted(notPassed, "case")} that did not pass, but results.jsonl has none. Run again.`;
      throw inputError(file, message);
    }
  }
  printProblems([{ file, message: "ignored, as it does not agree with results.jsonl." }]);
  return totals;
}

/** Totals a results file or a run folder. Invalid results are refused, after their problems are printed. */
export async function totalResults(path: string): Promise<Totals> {
  const { file, total, pass, problems } = await checkResults(path, printProblems);
  if (problems > 0) throw inputError(file, `not valid: ${counted(problems, "problem")}.`);
  const totals = { total, pass, fail: total - pass };
  const summary = join(dirname(file), "summary.json");
  return basename(file) === "results.jsonl" && existsSync(summary) ? withSummary(totals, summary) : totals;
}
