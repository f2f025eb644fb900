// Whether a run folder is whole: a checklist, of which every item has to hold.
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, type Problem, type Summary } from "@trust-boundary/contract";
import { isSignedBy, MANIFEST, manifestText, readKey, SIGNATURE, spkiOf } from "./manifest.ts";
import { rejudge } from "./rejudge.ts";
import { StoredRun } from "./stored-run.ts";

export interface Verification {
  problems: Problem[];
  files: number;
  /** `trusted` is signed by the key that was given. `signed` is signed by the key that the manifest itself names. */
  signature: "none" | "signed" | "trusted";
  summary?: Summary;
}

export type Fault = [file: string, message: string];

function* filesIn(dir: string, prefix = ""): Generator<string> {
  for (const entry of readdirSync(join(dir, prefix), { withFileTypes: true })) {
    if (entry.isDirectory()) yield* filesIn(dir, `${prefix}${entry.name}/`);
    else yield prefix + entry.name;
  }
}

function* manifestFaults(
  { dir, manifest: { files, public_key: signer } }: StoredRun,
  wanted: string | undefined,
): Generator<Fault> {
  const text = readFileSync(join(dir, MANIFEST));
  if (!text.equals(Buffer.from(manifestText(Object.entries(files), signer))))
    yield [MANIFEST, "was changed after the run: it is not as a run writes it."];
  if (wanted !== undefined && signer !== wanted)
    yield [MANIFEST, signer === undefined ? "is not signed." : "is signed by another key."];
  if (signer === undefined) return;
  if (!lstatSync(join(dir, SIGNATURE), { throwIfNoEntry: false })?.isFile()) yield [SIGNATURE, "is missing."];
  else if (!isSignedBy(signer, text, readFileSync(join(dir, SIGNATURE))))
    yield [SIGNATURE, "is not a signature of this manifest."];
}

function* fileFaults(run: StoredRun, reports: string[], excused: string[]): Generator<Fault> {
  for (const file of new Set([...Object.keys(run.manifest.files), ...reports])) {
    const fault = excused.includes(file) ? undefined : run.faultOf(file);
    if (fault) yield [file, fault];
  }
  const sealing = [MANIFEST, ...(run.manifest.public_key === undefined ? [] : [SIGNATURE]), ...excused];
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
    result.files = Object.keys(run.manifest.files).length;
    for (const fault of manifestFaults(run, wanted)) note(fault);
    if (run.manifest.public_key !== undefined && result.problems.length === 0)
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
