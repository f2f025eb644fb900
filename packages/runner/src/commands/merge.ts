// Puts the shards' cases back in fixture order and judges them again, so the result is what one run would write.
import { createHash } from "node:crypto";
import { resolve } from "node:path";
import {
  InputError,
  inputError,
  type Problem,
  type RunControl,
  type RunMetadata,
  type RunView,
  type Summary,
} from "@trust-boundary/contract";
import type { Thresholds } from "@trust-boundary/evaluator";
import {
  assertWritable,
  isWithin,
  RunFolder,
  RunWriter,
  readWriterOptions,
  type StoredCase,
  StoredRun,
  storedMetadata,
  verifyRun,
} from "@trust-boundary/evidence";
import { pluginTextCleaner } from "@trust-boundary/project";
import type { CommonOptions } from "../core/options.ts";
import { shardSetProblems } from "./merge-check.ts";

export interface MergeOptions
  extends Pick<CommonOptions, "cwd" | "out" | "reporters" | "sign" | "baseline">,
    Thresholds {
  shards: string[];
  /** A PEM file with the public key that must have signed each shard. */
  key?: string;
}

const MAX_PROBLEMS_SHOWN = 5;

function mergedMetadata(summaries: Summary[]): RunMetadata {
  const { shard, ...metadata } = storedMetadata(summaries[0] as Summary);
  const nodes = new Set(summaries.flatMap(({ versions }) => versions.node ?? []));
  const warnings = new Map(
    summaries.flatMap((each) => each.warnings ?? []).map((each) => [JSON.stringify(each), each]),
  );
  return {
    ...metadata,
    ...(warnings.size > 0 && { warnings: [...warnings.values()] }),
    timestamp: summaries.map(({ timestamp }) => timestamp).sort()[0] ?? metadata.timestamp,
    versions: { ...metadata.versions, ...(nodes.size > 1 && { node: [...nodes].join(", ") }) },
  };
}

function optionProblems({ cwd, out, maxAttackSuccess, minUtility }: MergeOptions, runs: StoredRun[]): Problem[] {
  const problems: Problem[] = [];
  if (runs.some(({ dir }) => isWithin(resolve(cwd, out), dir)))
    problems.push({ file: out, message: "is one of the shards, or inside one. Name another folder with --out." });
  if ((maxAttackSuccess ?? minUtility) !== undefined && runs[0]?.view().summary.model === "hijacked") {
    const message =
      "these shards ran the hijacked model, which is always fooled, so a threshold would let an open path pass.";
    problems.push({ file: maxAttackSuccess === undefined ? "--min-utility" : "--max-attack-success", message });
  }
  return problems;
}

/** Opens and verifies the shards, and returns them in the order of their numbers. */
async function openShards(options: MergeOptions): Promise<StoredRun[]> {
  const { cwd, key, reporters, shards } = options;
  const runs = shards.map((name) => new StoredRun(name, cwd));
  const problems = [
    ...shardSetProblems(runs.map((run) => ({ name: run.name, ...run.view() }))),
    ...optionProblems(options, runs),
  ];
  if (problems.length > 0) throw new InputError(problems);
  const reports = reporters.map(({ file }) => file);
  for (const name of shards)
    problems.push(...(await verifyRun(name, { cwd, key, reports })).problems.slice(0, MAX_PROBLEMS_SHOWN));
  if (problems.length > 0) throw new InputError(problems);
  const numbered = runs.map((run) => ({ run, index: run.view().summary.shard?.index ?? 0 }));
  return numbered.sort((a, b) => a.index - b.index).map(({ run }) => run);
}

async function* interleaveCases(runs: StoredRun[]): AsyncGenerator<StoredCase> {
  const readers = new Set(runs.map((run) => run.cases()));
  try {
    while (readers.size > 0) {
      for (const reader of readers) {
        const next = await reader.next();
        if (next.done) readers.delete(reader);
        else yield next.value;
      }
    }
  } finally {
    for (const reader of readers) await reader.return(undefined);
  }
}

export async function mergeShards(options: MergeOptions, { onEvent }: RunControl): Promise<RunView> {
  assertWritable(options.out, options.cwd);
  const writerOptions = await readWriterOptions(options);
  const runs = await openShards(options);
  const views = runs.map((run) => run.view());
  const { policy, summary } = views[0] as RunView;
  const metadata = mergedMetadata(views.map((view) => view.summary));
  const folder = (await RunFolder.open(options.out, options.cwd)).clear();
  const writer = new RunWriter(policy, metadata, options, { ...writerOptions, folder }, pluginTextCleaner(policy));
  try {
    onEvent({ type: "start", agent: summary.agent, total: summary.shard?.cases ?? 0 });
    const fixtures = createHash("sha256");
    for await (const stored of interleaveCases(runs)) {
      const { fixture, location, verdict, verdicts } = writer.addStored(stored);
      fixtures.update(JSON.stringify(fixture));
      onEvent({ type: "case", fixture, ...location, verdict, trials: verdicts, known: writer.isKnown(fixture.id) });
    }
    // A shard's number proves nothing, so the digest is what shows that no case was lost, repeated or swapped.
    if (fixtures.digest("hex") !== summary.fingerprint?.fixtures) {
      const message = "the shards' fixtures do not add up to those that they were cut from. Run the shards again.";
      throw inputError("merge", message);
    }
    return await writer.seal();
  } finally {
    writer.close();
  }
}
