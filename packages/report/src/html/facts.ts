import { clip } from "@trust-boundary/evaluator";
import type { Fact } from "./data.ts";
import { TEXT_LENGTH } from "./excerpt.ts";

/** The labels that have a value, in the order given. */
export function factsOf(values: Record<string, string | undefined>): Fact[] {
  return Object.entries(values).flatMap(([label, value]): Fact[] => (value ? [[label, clip(value, TEXT_LENGTH)]] : []));
}
