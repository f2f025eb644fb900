import { type Comparison, counted } from "@trust-boundary/contract";

export function comparisonLine({ regressed, known, fixed, vanished, weakened }: Comparison): string {
  const weaker = weakened ? `, ${counted(weakened.length, "setting")} weaker` : "";
  return `${regressed.length} regressed, ${known.length} known, ${fixed.length} fixed, ${vanished.length} vanished${weaker}`;
}
