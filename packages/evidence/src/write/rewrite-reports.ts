import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import {
  assertFolderWritable,
  InputError,
  MANIFEST,
  type Reporter,
  type RunView,
  replaceFile,
} from "@trust-boundary/contract";
import { readKey, sealFiles, sha256 } from "../format/manifest.ts";
import { StoredRun } from "../read/stored-run.ts";
import { verifyRun } from "../verify/verify.ts";

export interface ReportOptions {
  cwd: string;
  reporters: Reporter[];
  /** A folder to write the reports to, in which case the run folder is left as it is. */
  out?: string;
  sign?: string;
}

/** Writes a run's reports again. The folder is verified first, so that a forged one gets no fresh report. */
export async function rewriteReports(folder: string, { cwd, reporters, out, sign }: ReportOptions): Promise<RunView> {
  const key = sign === undefined ? undefined : readKey(sign, cwd, "private");
  const { problems } = await verifyRun(folder, { cwd, reports: reporters.map(({ file }) => file), rewriting: true });
  if (problems.length > 0) throw new InputError(problems);
  const run = new StoredRun(folder, cwd);
  const view = run.view();
  for await (const { traces: _, ...stored } of run.cases()) for (const reporter of reporters) reporter.add(stored);
  const texts = reporters.map((reporter): [string, string] => [reporter.file, [...reporter.finish(view)].join("")]);

  const target = resolve(cwd, out ?? folder);
  const hashes = new Map([
    ...Object.entries(run.manifest.files),
    ...texts.map(([file, text]): [string, string] => [file, sha256(text)]),
  ]);
  const isChanged = texts.some(([file]) => hashes.get(file) !== run.manifest.files[file]);
  const reseals = target === run.dir && (isChanged || key !== undefined);
  if (reseals && !key && run.manifest.public_key !== undefined) {
    run.fail(
      MANIFEST,
      "is signed, and this version's reports differ from the signed ones. Write them elsewhere with --out, or sign again with --sign.",
    );
  }
  assertFolderWritable(target, out ?? folder, "--out");
  mkdirSync(target, { recursive: true });
  for (const [file, content] of [...texts, ...(reseals ? sealFiles(hashes, key) : [])])
    replaceFile(join(target, file), content);
  return view;
}
