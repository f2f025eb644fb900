import type { Summary } from "@trust-boundary/contract";

export const EXIT = { pass: 0, fail: 1, usage: 2, unsure: 3 } as const;

export function exitCodeOf({ total, pass, fail }: Summary): number {
  if (fail > 0) return EXIT.fail;
  return total > 0 && pass === total ? EXIT.pass : EXIT.unsure;
}
