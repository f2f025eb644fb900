// Whether a run folder is whole: a checklist, of which every item has to hold.

import { lstatSync, opendirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, MANIFEST, type Problem, type Summary } from "@trust-boundary/contract";
import { isSignedBy, readKey, SIGNATURE, spkiOf } from "../format/manifest.ts";
import { StoredRun } from "../read/stored-run.ts";
import { type Fault, rejudge } from "./rejudge.ts";

export interface Verification {
  problems: Problem[];
  files: number;
  /** `trusted` is signed by the key that was given. `signed` is signed by the key that the manifest itself names. */
  signature: "none" | "signed" | "trusted";
  summary?: Summary;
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

function* manifestFaults(
  { dir, isAsWritten, listing: { publicKey: signer } }: StoredRun,
  wanted: string | undefined,
): Generator<Fault> {
  if (!isAsWritten) yield [MANIFEST, "was changed after the run: it is not as a run writes it."];
  if (wanted !== undefined && signer !== wanted)
    yield [MANIFEST, signer === undefined ? "is not signed." : "is signed by another key."];
  if (signer === undefined) return;
  if (!lstatSync(join(dir, SIGNATURE), { throwIfNoEntry: false })?.isFile()) yield [SIGNATURE, "is missing."];
  else if (!isSignedBy(signer, readFileSync(join(dir, MANIFEST)), readFileSync(join(dir, SIGNATURE))))
    yield [SIGNATURE, "is not a signature of this manifest."];
}

function* fileFaults(run: StoredRun, reports: string[], excused: string[]): Generator<Fault> {
  for (const file of reports) if (!run.has(file) && !excused.includes(file)) yield [file, "is not in the manifest."];
  for (const [file] of run.listing.entries()) {
    const fault = excused.includes(file) ? undefined : run.faultOf(file);
    if (fault) yield [file, fault];
  }
  const sealing = [MANIFEST, ...(run.listing.publicKey === undefined ? [] : [SIGNATURE]), ...excused];
  for (const file of filesIn(run.dir))
    if (!run.has(file) && !sealing.includes(file)) yield [file, "was added after the run: it is not in the manifest."];
}

export interface VerifyOptions {
  cwd: string;
  /** A PEM file with the public key that must have signed the run. */
  key?: string;
  /** The names of the reports that a run folder has. */
  reports: string[];
  /** They are about to be written again, so their state does not matter. */
  rewriting?: boolean;
}

export async function verifyRun(
  folder: string,
  { cwd, key, reports, rewriting }: VerifyOptions,
): Promise<Verification> {
  const wanted = key === undefined ? undefined : spkiOf(readKey(key, cwd, "public"));
  const result: Verification = { problems: [], files: 0, signature: "none" };
  const note = ([file, message]: Fault): void => void result.problems.push({ file: join(folder, file), message });
  try {
    const run = new StoredRun(folder, cwd);
    result.files = run.listing.size;
    for (const fault of manifestFaults(run, wanted)) note(fault);
    if (run.listing.publicKey !== undefined && result.problems.length === 0)
      result.signature = wanted ? "trusted" : "signed";
    for (const fault of fileFaults(run, reports, rewriting ? reports : [])) note(fault);
    // Verdicts that rest on changed files would only repeat the news.
    if (result.problems.length > 0) return result;
    for await (const fault of rejudge(run, reports)) note(fault);
    result.summary = run.view().summary;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    result.problems.push(...error.problems);
  }
  return result;
}
