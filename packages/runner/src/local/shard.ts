// Fixtures are assigned to shards round-robin. Neighbours tend to cost the same, so the shards come out even.
import { InputError } from "@trust-boundary/contract";
import type { Shard } from "@trust-boundary/evidence";
import type { RunOptions } from "../core/options.ts";

export function parseShardOption(options: RunOptions): Omit<Shard, "cases"> | undefined {
  const { shard, baseline, maxAttackSuccess, minUtility } = options;
  if (shard === undefined) return undefined;
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(shard)?.slice(1).map(Number) ?? [];
  const wholeRunFlags = {
    "--baseline": baseline,
    "--max-attack-success": maxAttackSuccess,
    "--min-utility": minUtility,
  };
  const problems = Object.entries(wholeRunFlags)
    .filter(([, value]) => value !== undefined)
    .map(([file]) => ({ file, message: "judges a whole run, and not a shard. Pass it to `trust-boundary merge`." }));
  if (index < 1 || index > count)
    problems.push({ file: "--shard", message: `"${shard}" is not a shard. Write i/n, with i from 1 to n, as in 2/4.` });
  if (problems.length > 0) throw new InputError(problems);
  return { index, count };
}

export function* itemsInShard<T>({ index, count }: Shard, all: Iterable<T>): Generator<T> {
  let position = 0;
  for (const item of all) {
    if (position % count === index - 1) yield item;
    position++;
  }
}
