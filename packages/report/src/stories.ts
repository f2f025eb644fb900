import { inert, type Verdict } from "@trust-boundary/contract";
import { KINDS } from "@trust-boundary/evaluator";
import type { Palette } from "./progress.ts";

/** A line for each finding that kept a case from passing. */
export function storiesOf({ findings }: Verdict, { bold }: Pick<Palette, "bold">): string[] {
  return findings
    .filter(({ code }) => KINDS[code] !== "note")
    .map(({ code, message }) => `  ${bold(code)} ${inert(message)}`);
}
