import type { Summary } from "@trust-boundary/contract";

export type Shard = NonNullable<Summary["shard"]>;

export function shardSize({ index, count, cases }: Shard): number {
  return Math.max(0, Math.ceil((cases - index + 1) / count));
}
