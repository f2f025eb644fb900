// Decides which trials of earlier runs `--resume` may reuse.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, type Problem, type RunMetadata, replaceFile } from "@trust-boundary/contract";
import { isRunFolder, jsonText, PLAN, type RunFolder, StoredRun, verifyRun } from "@trust-boundary/evidence";
import type { RunOptions } from "../core/options.ts";
import { fingerprintDifferences } from "../local/fingerprint.ts";

type Identity = Pick<RunMetadata, "fingerprint" | "shard">;

interface ResumePlan extends Identity {
  /** Whether the unfinished run began as a retry of the finished one. If not, nothing of the finished one is reused. */
  retries: boolean;
}

export interface EarlierTrials {
  /** The folders of unfinished attempts, the latest first. */
  drafts: string[];
  finished?: StoredRun;
}

const RESTART_HINT = "Leave out --resume to start again.";

function refuse({ name }: RunFolder, why: string, more: Problem[] = []): never {
  throw new InputError([...more, { file: name, message: `cannot be resumed: ${why} ${RESTART_HINT}` }]);
}

function assertSameRun(folder: RunFolder, then: Identity, now: Identity): void {
  if (!then.fingerprint || !now.fingerprint)
    refuse(folder, "it does not say what it ran, as a scan or an older run does not.");
  const part = ({ shard }: Identity): string => (shard ? `shard ${shard.index}/${shard.count}` : "a whole run");
  if (part(then) !== part(now)) refuse(folder, `it is ${part(then)}, and this is ${part(now)}.`);
  const changed = fingerprintDifferences(then.fingerprint, now.fingerprint);
  if (changed.length > 0) refuse(folder, `${changed.join(", and ")} changed since it began.`);
}

function readPlan(folder: RunFolder): ResumePlan | undefined {
  const file = join(folder.dir, PLAN);
  try {
    return existsSync(file) ? { ...JSON.parse(readFileSync(file, "utf8")) } : undefined;
  } catch {
    return refuse(folder, `its ${PLAN} is damaged.`);
  }
}

/** The folder is verified first, so that altered trials do not get a fresh manifest and signature. */
async function openFinishedRun(folder: RunFolder, now: Identity, { cwd, reporters }: RunOptions): Promise<StoredRun> {
  const run = new StoredRun(folder.name, cwd);
  assertSameRun(folder, run.view().summary, now);
  const { problems } = await verifyRun(folder.name, {
    cwd,
    reports: reporters.map(({ file }) => file),
    rewriting: true,
  });
  return problems.length > 0 ? refuse(folder, "it is not whole.", problems.slice(0, 5)) : run;
}

/** Deletes unfinished work unless it is being resumed, and returns what may be reused. A refusal deletes nothing. */
export async function resumeOrClearFolder(
  folder: RunFolder,
  { fingerprint, shard }: Identity,
  options: RunOptions,
  warn: (problem: Problem) => void,
): Promise<EarlierTrials | undefined> {
  const now = { fingerprint, shard };
  const plan = options.resume ? readPlan(folder) : undefined;
  if (plan) assertSameRun(folder, plan, now);
  const retries = Boolean(options.resume) && (plan?.retries ?? true) && isRunFolder(folder.out);
  const finished = retries ? await openFinishedRun(folder, now, options) : undefined;
  if (plan) return { drafts: folder.drafts(), finished };
  folder.clear();
  replaceFile(join(folder.dir, PLAN), jsonText({ ...now, retries } satisfies ResumePlan));
  if (options.resume && !finished)
    warn({ file: folder.name, message: "has no run to resume, so this one starts from the top." });
  return finished && { drafts: [], finished };
}
