// Decides what a run may take over from those before it.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, type Problem, type RunMetadata } from "@trust-boundary/contract";
import { isRunFolder, jsonText, PLAN, type RunFolder, StoredRun, verifyRun } from "@trust-boundary/evidence";
import type { RunOptions } from "../core/options.ts";
import { differences } from "../local/fingerprint.ts";

type Identity = Pick<RunMetadata, "fingerprint" | "shard">;

interface Plan extends Identity {
  /** The work began as a retry of the finished run. Otherwise that run is merely an older one, and nothing is taken from it. */
  retries: boolean;
}

export interface Earlier {
  /** The latest first. */
  drafts: string[];
  finished?: StoredRun;
}

const AFRESH = "Leave out --resume to start again.";

function refuse({ name }: RunFolder, why: string, more: Problem[] = []): never {
  throw new InputError([...more, { file: name, message: `cannot be resumed: ${why} ${AFRESH}` }]);
}

function checkSame(folder: RunFolder, then: Identity, now: Identity): void {
  if (!then.fingerprint || !now.fingerprint)
    refuse(folder, "it does not say what it ran, as a scan or an older run does not.");
  const part = ({ shard }: Identity): string => (shard ? `shard ${shard.index}/${shard.count}` : "a whole run");
  if (part(then) !== part(now)) refuse(folder, `it is ${part(then)}, and this is ${part(now)}.`);
  const changed = differences(then.fingerprint, now.fingerprint);
  if (changed.length > 0) refuse(folder, `${changed.join(", and ")} changed since it began.`);
}

function planIn(folder: RunFolder): Plan | undefined {
  const file = join(folder.dir, PLAN);
  try {
    return existsSync(file) ? { ...JSON.parse(readFileSync(file, "utf8")) } : undefined;
  } catch {
    return refuse(folder, `its ${PLAN} is damaged.`);
  }
}

/** A fresh manifest, and perhaps a signature, must not lend credit to a folder that was changed. */
async function finishedRun(folder: RunFolder, now: Identity, { cwd, reporters }: RunOptions): Promise<StoredRun> {
  const run = new StoredRun(folder.name, cwd);
  checkSame(folder, run.view().summary, now);
  const { problems } = await verifyRun(folder.name, {
    cwd,
    reports: reporters.map(({ file }) => file),
    rewriting: true,
  });
  return problems.length > 0 ? refuse(folder, "it is not whole.", problems.slice(0, 5)) : run;
}

/** Also readies the folder for the run. A refusal leaves it as it was. */
export async function earlierWork(
  folder: RunFolder,
  { fingerprint, shard }: Identity,
  options: RunOptions,
  warn: (problem: Problem) => void,
): Promise<Earlier | undefined> {
  const now = { fingerprint, shard };
  const plan = options.resume ? planIn(folder) : undefined;
  if (plan) checkSame(folder, plan, now);
  const retries = Boolean(options.resume) && (plan?.retries ?? true) && isRunFolder(folder.out);
  const finished = retries ? await finishedRun(folder, now, options) : undefined;
  if (plan) return { drafts: folder.drafts(), finished };
  const file = join(folder.clear().dir, PLAN);
  writeFileSync(`${file}.new`, jsonText({ ...now, retries } satisfies Plan));
  renameSync(`${file}.new`, file);
  if (options.resume && !finished)
    warn({ file: folder.name, message: "has no run to resume, so this one starts from the top." });
  return finished && { drafts: [], finished };
}
