// What the commands that write a run folder print.

import { escapeForTerminal } from "@trust-boundary/contract";
import { Terminal } from "@trust-boundary/report";
import type { JudgedRun } from "./perform.ts";
import { printJson } from "./print-json.ts";
import { addToStepSummary } from "./step-summary.ts";

/** With `--json`, stdout carries only the JSON. */
export function openTerminal(json: boolean, heading: (agent: string, total: number) => string): Terminal {
  return new Terminal(json ? process.stderr : process.stdout, process.stderr, heading);
}

export function printLine(line: string): void {
  process.stdout.write(`${escapeForTerminal(line)}\n`);
}

/** Says why a command is waiting for a server. It is a whole line, so that a CI log shows it too. */
export function printWait(message: string): void {
  process.stderr.write(`${escapeForTerminal(message)}\n`);
}

/** Prints the totals, and sets the exit code. */
export function printOutcome(run: JudgedRun, terminal: Terminal, { out, json }: { out: string; json: boolean }): void {
  terminal.end(run, out, run.gates);
  if (json) printJson(run.summary, 2);
  addToStepSummary(out);
  process.exitCode = run.exitCode;
}
