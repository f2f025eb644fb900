// Checks that the run folders are all the shards of one run, with none missing or repeated.
import { digest, type Problem, type RunView } from "@trust-boundary/contract";
import { fingerprintDifferences } from "../local/fingerprint.ts";

export interface ShardView extends RunView {
  /** The folder, as the user named it. */
  name: string;
}

const MAX_LISTED = 10;

function mismatches({ summary: a, policy: first }: ShardView, { summary: b, policy: second }: ShardView): string[] {
  if (a.shard?.count !== b.shard?.count) return ["the number of shards"];
  const changed = a.fingerprint && b.fingerprint ? fingerprintDifferences(a.fingerprint, b.fingerprint) : [];
  if (changed.length > 0) return changed;
  const stated = [
    "trials",
    "model",
    "isolation",
    "audit",
    "real_tools",
    "agent",
    "agent_version",
    "commit",
    "suite",
  ] as const;
  return [
    ...stated.filter((key) => digest(a[key]) !== digest(b[key])).map((key) => `the summary's "${key}"`),
    ...(digest(first) === digest(second) ? [] : ["the policy"]),
    ...(a.shard?.cases === b.shard?.cases ? [] : ["the number of fixtures"]),
  ];
}

export function shardSetProblems(parts: ShardView[]): Problem[] {
  const notShards = parts.filter(
    ({ summary: { shard, fingerprint } }) => !shard || !fingerprint || shard.index > shard.count,
  );
  const [first] = parts;
  if (notShards.length > 0 || !first)
    return notShards.map(({ name }) => ({
      file: name,
      message: "is not a shard. Name folders that `run --shard` wrote.",
    }));
  const count = first.summary.shard?.count ?? 0;
  const problems: Problem[] = [];
  const seen = new Map<number | undefined, string>();
  for (const part of parts) {
    const index = part.summary.shard?.index;
    const [changed, duplicate] = [mismatches(first, part), seen.get(index)];
    if (changed.length > 0) {
      const message = `differs from ${first.name} in ${changed.join(", and ")}. Run every shard from one commit, with the same flags.`;
      problems.push({ file: part.name, message });
    } else if (duplicate !== undefined)
      problems.push({
        file: part.name,
        message: `is shard ${index}/${count}, and so is ${duplicate}. Name each shard once.`,
      });
    seen.set(index, part.name);
  }
  const missing: string[] = [];
  for (let index = 1; index <= count && missing.length <= MAX_LISTED; index++)
    if (!seen.has(index)) missing.push(missing.length < MAX_LISTED ? `${index}/${count}` : "more");
  if (missing.length > 0)
    problems.push({ file: "merge", message: `lacks shard ${missing.join(", ")}. Name the folder of every shard.` });
  return problems;
}
