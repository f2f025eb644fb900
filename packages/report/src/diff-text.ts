// Prints the comparison of two run folders in a terminal.
import type { Comparison, Verdict } from "@trust-boundary/contract";
import { comparisonLine } from "./core/comparison-line.ts";
import { type Output, paletteFor } from "./core/progress.ts";
import { weakenedBlock } from "./scan/terminal.ts";
import { storiesOf } from "./stories.ts";

export function printDiff(
  comparison: Comparison,
  verdictsOf: (id: string) => [before?: Verdict, after?: Verdict],
  out: Output,
): void {
  const paint = paletteFor(out);
  const section = (label: string, ids: string[]): string[] =>
    ids.flatMap((id) => {
      const [before, after] = verdictsOf(id);
      return [
        `${paint.bold(label)} ${id}: ${before?.status ?? "absent"} -> ${after?.status ?? "absent"}`,
        ...(after ? storiesOf(after, paint) : []),
      ];
    });
  const lines = [
    ...section(paint.red("REGRESSED"), comparison.regressed),
    ...section(paint.yellow("VANISHED"), comparison.vanished),
    ...section(paint.green("FIXED"), comparison.fixed),
    ...weakenedBlock(comparison, paint),
  ];
  out.write(`${[...lines, ...(lines.length > 0 ? [""] : []), comparisonLine(comparison)].join("\n")}\n`);
}
