import { escapeForTerminal, type Verdict } from "@trust-boundary/contract";
import { FINDING_KINDS } from "@trust-boundary/evaluator";
import type { Palette } from "./progress.ts";

/** A line for each finding that kept a case from passing. */
export function storiesOf({ findings }: Verdict, { bold }: Pick<Palette, "bold">): string[] {
  return findings
    .filter(({ code }) => FINDING_KINDS[code] !== "note")
    .map(({ code, message }) => `  ${bold(code)} ${escapeForTerminal(message)}`);
}
