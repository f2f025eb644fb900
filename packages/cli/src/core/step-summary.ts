import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { escapeForTerminal } from "@trust-boundary/contract";

/** GitHub drops a step's whole summary if it is larger. */
const MAX_SUMMARY_BYTES = 1024 * 1024;

/** Under GitHub Actions, adds a run's report.md to the step summary or, if that has no room left, only its first section. */
export function addToStepSummary(folder: string): void {
  const target = process.env.GITHUB_STEP_SUMMARY;
  if (!target) return;
  try {
    const report = `${readFileSync(join(folder, "report.md"), "utf8")}\n`;
    const room = MAX_SUMMARY_BYTES - (existsSync(target) ? statSync(target).size : 0);
    const fitting = [report, `${report.split("\n## ")[0]}\n`].find((text) => Buffer.byteLength(text) < room);
    appendFileSync(target, fitting ?? "");
  } catch (error) {
    process.stderr.write(`warning: the step summary was not written: ${escapeForTerminal((error as Error).message)}\n`);
  }
}
