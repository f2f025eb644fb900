// Nothing of a run folder is shown unless it verifies. Verifying judges every case again, so the answer is kept for as
// long as no file of the folder has changed.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { formatProblem, MANIFEST, type RunView } from "@trust-boundary/contract";
import { StoredRun, sha256, verifyRun } from "@trust-boundary/evidence";
import { reporters } from "@trust-boundary/report";
import { permissionGaps } from "./permission-gaps.ts";

export interface VerifiedEvidence {
  run: StoredRun;
  view: RunView;
}

export type Evidence = (VerifiedEvidence & { isWhole: true; gaps: string[] }) | { isWhole: false; problems: string[] };

const MAX_PROBLEMS = 5;

/** Yields the folder and all that is in it, and follows no link. */
function* walk(path: string): Generator<[string, fs.BigIntStats]> {
  const stats = fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });
  if (!stats) return;
  yield [path, stats];
  if (stats.isDirectory()) for (const name of fs.readdirSync(path)) yield* walk(join(path, name));
}

/** It uses the time of a file's last change, which a program cannot set back as it can the time of its last write. */
function survey(dir: string): { stamp: string; irregular?: string } {
  const hash = createHash("sha256");
  for (const [path, stats] of walk(dir)) {
    if (!stats.isFile() && !stats.isDirectory()) return { stamp: "", irregular: path };
    hash.update(`${path}\0${stats.ino} ${stats.size} ${stats.ctimeNs}\0`);
  }
  return { stamp: hash.digest("hex") };
}

async function verify(dir: string, manifest: string | undefined): Promise<Evidence> {
  const { problems } = await verifyRun(dir, { cwd: dir, reports: reporters().map(({ file }) => file) });
  if (problems.length > 0) return { isWhole: false, problems: problems.slice(0, MAX_PROBLEMS).map(formatProblem) };
  if (sha256(fs.readFileSync(join(dir, MANIFEST))) !== manifest)
    return { isWhole: false, problems: [`${dir}: is not the folder that this run wrote.`] };
  const run = new StoredRun(dir, dir);
  const view = run.view();
  return { isWhole: true, run, view, gaps: view.scan ? [] : await permissionGaps(view.policy, run.cases()) };
}

export class Verifier {
  readonly #known = new Map<string, { key: string; evidence: Promise<Evidence> }>();

  /** `manifest` is the hash that the run's record has for the folder's manifest. */
  async check(dir: string, manifest: string | undefined): Promise<Evidence> {
    const { stamp, irregular } = survey(dir);
    if (irregular) return { isWhole: false, problems: [`${irregular}: is not a plain file or folder.`] };
    const key = `${manifest} ${stamp}`;
    const earlier = this.#known.get(dir);
    const entry = earlier?.key === key ? earlier : { key, evidence: verify(dir, manifest) };
    this.#known.set(dir, entry);
    return entry.evidence;
  }

  clear(): void {
    this.#known.clear();
  }
}
