// Verifies a run folder: first its manifest and signature, then each file's hash, then its verdicts.
import { lstatSync, opendirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isSystemFile, MANIFEST, type Problem, type Summary, tryStep } from "@trust-boundary/contract";
import { isSignedBy, publicKeyText, readKey, SIGNATURE } from "../format/manifest.ts";
import { StoredRun } from "../read/stored-run.ts";
import { type FileProblem, type RuleChange, rejudge } from "./rejudge.ts";

export interface Verification {
  problems: Problem[];
  files: number;
  /** The files that a desktop added. They are not evidence: only files in the manifest are ever read. */
  ignored: string[];
  /** `trusted` means signed by the key that was given, and `signed` by the key that the manifest itself names. */
  signature: "none" | "signed" | "trusted";
  summary?: Summary;
  /** The verdicts that the latest rules would change. They are not problems. */
  changes: RuleChange[];
}

function* filesIn(dir: string, prefix = ""): Generator<string> {
  const folder = opendirSync(join(dir, prefix));
  try {
    for (let entry = folder.readSync(); entry; entry = folder.readSync()) {
      if (entry.isDirectory()) yield* filesIn(dir, `${prefix}${entry.name}/`);
      else yield prefix + entry.name;
    }
  } finally {
    folder.closeSync();
  }
}

function* manifestProblems(
  { dir, isAsWritten, listing: { publicKey: signer } }: StoredRun,
  wanted: string | undefined,
): Generator<FileProblem> {
  if (!isAsWritten) yield [MANIFEST, "was changed after the run: it is not as a run writes it."];
  if (wanted !== undefined && signer !== wanted)
    yield [MANIFEST, signer === undefined ? "is not signed." : "is signed by another key."];
  if (signer === undefined) return;
  if (!lstatSync(join(dir, SIGNATURE), { throwIfNoEntry: false })?.isFile()) yield [SIGNATURE, "is missing."];
  else if (!isSignedBy(signer, readFileSync(join(dir, MANIFEST)), readFileSync(join(dir, SIGNATURE))))
    yield [SIGNATURE, "is not a signature of this manifest."];
}

function* fileProblems(
  run: StoredRun,
  reports: string[],
  skipped: string[],
  ignored: string[],
): Generator<FileProblem> {
  for (const file of reports) if (!run.has(file) && !skipped.includes(file)) yield [file, "is not in the manifest."];
  for (const [file] of run.listing.entries()) {
    const problem = skipped.includes(file) ? undefined : run.fileProblem(file);
    if (problem) yield [file, problem];
  }
  const sealing = [MANIFEST, ...(run.listing.publicKey === undefined ? [] : [SIGNATURE]), ...skipped];
  for (const file of filesIn(run.dir)) {
    if (run.has(file) || sealing.includes(file)) continue;
    if (isSystemFile(posix.basename(file)) && lstatSync(join(run.dir, file)).isFile()) ignored.push(file);
    else yield [file, "was added after the run: it is not in the manifest."];
  }
}

export interface VerifyOptions {
  cwd: string;
  /** A PEM file with the public key that must have signed the run. */
  key?: string;
  /** The names of the reports that a run folder has. */
  reports: string[];
  /** The reports are about to be written again, so their state is not checked. */
  rewriting?: boolean;
}

export async function verifyRun(
  folder: string,
  { cwd, key, reports, rewriting }: VerifyOptions,
): Promise<Verification> {
  const wanted = key === undefined ? undefined : publicKeyText(readKey(key, cwd, "public"));
  const result: Verification = { problems: [], files: 0, ignored: [], signature: "none", changes: [] };
  const addProblem = ([file, message]: FileProblem): void =>
    void result.problems.push({ file: join(folder, file), message });
  await tryStep(result.problems, async () => {
    const run = new StoredRun(folder, cwd);
    result.files = run.listing.size;
    for (const problem of manifestProblems(run, wanted)) addProblem(problem);
    if (run.listing.publicKey !== undefined && result.problems.length === 0)
      result.signature = wanted ? "trusted" : "signed";
    for (const problem of fileProblems(run, reports, rewriting ? reports : [], result.ignored)) addProblem(problem);
    result.ignored.sort();
    // Judging changed files would only report the same problems again.
    if (result.problems.length > 0) return;
    for await (const problem of rejudge(run, reports, result.changes)) addProblem(problem);
    result.summary = run.summary();
  });
  return result;
}
