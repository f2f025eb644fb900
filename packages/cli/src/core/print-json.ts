import { escapeHiddenInJson } from "@trust-boundary/contract";

/** Prints a `--json` result, which may go to a terminal or a log. */
export function printJson(value: unknown, indent?: number): void {
  process.stdout.write(`${escapeHiddenInJson(JSON.stringify(value, null, indent))}\n`);
}
