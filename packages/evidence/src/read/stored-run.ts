// Reads a run folder. Nothing is believed before its hash and its schema have been checked.

import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import {
  type CaseView,
  describeIssue,
  FORMAT,
  InputError,
  isTooDeep,
  MANIFEST,
  type Manifest,
  type RunView,
  readRecords,
  TOO_DEEP,
  type Trace,
  type Triage,
  type Validator,
  type Verdict,
  validateComparison,
  validateFixture,
  validateLocation,
  validateManifest,
  validatePolicy,
  validateScan,
  validateSummary,
  validateTrace,
  validateTriage,
  validateVerdict,
} from "@trust-boundary/contract";
import { caseFolder } from "../format/case-files.ts";
import { worstOf } from "../format/eval-result.ts";
import { manifestText } from "../format/manifest.ts";
import { type Listing, listingOf, listingOnDisk } from "./listing.ts";

export type StoredCase = CaseView & { traces: Trace[] };

const chunk = Buffer.alloc(1 << 16);

function hashOf(path: string): string {
  const hash = createHash("sha256");
  const descriptor = openSync(path, "r");
  try {
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk))
      hash.update(chunk.subarray(0, size));
  } finally {
    closeSync(descriptor);
  }
  return hash.digest("hex");
}

export class StoredRun {
  /** As the user named it. */
  readonly name: string;
  readonly dir: string;
  readonly listing: Listing;
  /** Whether the manifest has the one spelling that a run gives it. */
  readonly isAsWritten: boolean;
  #manifest: Manifest | undefined;

  constructor(folder: string, cwd: string) {
    this.name = folder;
    this.dir = resolve(cwd, folder);
    if (!statSync(this.dir, { throwIfNoEntry: false })?.isDirectory())
      throw new InputError([{ file: folder, message: "is not a folder. Name a run folder." }]);
    if (!lstatSync(join(this.dir, MANIFEST), { throwIfNoEntry: false })?.isFile()) {
      this.fail(MANIFEST, "is missing, so this is no run folder, or the run did not finish.");
    }
    const path = join(this.dir, MANIFEST);
    const onDisk = listingOnDisk(path);
    this.listing = onDisk ?? listingOf(this.manifest);
    this.isAsWritten =
      onDisk !== undefined ||
      readFileSync(path).equals(Buffer.from(manifestText(this.listing.entries(), this.listing.publicKey)));
  }

  /** All of it, in memory. `listing` costs far less. */
  get manifest(): Manifest {
    if (this.#manifest) return this.#manifest;
    const value = this.#parse(MANIFEST);
    const { format, version } = (value ?? {}) as { format?: unknown; version?: unknown };
    if (format === FORMAT.format && Number(version) > FORMAT.version)
      this.fail(MANIFEST, `has format version ${version}. Upgrade trust-boundary-eval to read it.`);
    this.#manifest = this.#valid(MANIFEST, validateManifest, value);
    return this.#manifest;
  }

  fail(file: string, message: string, line?: number): never {
    throw new InputError([{ file: join(this.name, file), line, message }]);
  }

  has(file: string): boolean {
    return this.listing.hashOf(file) !== undefined;
  }

  /** What is wrong with a file, as the manifest has it. A link is never followed: it could lead out of the folder. */
  faultOf(file: string): string | undefined {
    const listed = this.listing.hashOf(file);
    if (listed === undefined) return "is not in the manifest.";
    if (file.split("/").some((part) => part === ".." || part === "" || /[\\\0]/.test(part)))
      return "is not a path inside the folder.";
    try {
      if (!lstatSync(join(this.dir, file)).isFile()) return "is not a plain file.";
      if (hashOf(join(this.dir, file)) !== listed) return "was changed after the run: its hash is not the manifest's.";
    } catch {
      return "is missing.";
    }
    return undefined;
  }

  json<T = unknown>(file: string, validate?: Validator<T>): T {
    this.#check(file);
    const value = this.#parse(file);
    return validate ? this.#valid(file, validate, value) : (value as T);
  }

  async *rows<T>(file: string, validate: Validator<T>): AsyncGenerator<T, undefined> {
    this.#check(file);
    for await (const batch of readRecords(join(this.dir, file))) {
      for (const entry of batch)
        yield entry.ok
          ? this.#valid(file, validate, entry.value, entry.line)
          : this.fail(file, entry.message, entry.line);
    }
  }

  view(): RunView {
    return {
      summary: this.json("summary.json", validateSummary),
      policy: this.json("policy.json", validatePolicy),
      scan: this.has("scan.json") ? this.json("scan.json", validateScan) : undefined,
      baseline: this.has("baseline.json") ? this.json("baseline.json", validateComparison) : undefined,
    };
  }

  /** The verdicts of each fixture's trials. */
  async *verdicts(): AsyncGenerator<Verdict[], undefined> {
    const { trials } = this.json("summary.json", validateSummary);
    const group: Verdict[] = [];
    for await (const verdict of this.rows("verdicts.jsonl", validateVerdict)) {
      const { fixture_id: id, trial } = verdict;
      if (trial !== group.push(verdict) || id !== group[0]?.fixture_id)
        this.fail("verdicts.jsonl", `has trial ${trial} of ${id} out of place.`);
      if (trial === trials) yield group.splice(0);
    }
    if (group.length > 0) this.fail("verdicts.jsonl", `lacks some trials of ${group[0]?.fixture_id}.`);
  }

  async *cases(): AsyncGenerator<StoredCase> {
    const locations = this.rows("locations.jsonl", validateLocation);
    const groups = this.verdicts();
    const triages = this.has("triage.jsonl") ? this.rows("triage.jsonl", validateTriage) : undefined;
    for await (const fixture of this.rows("fixtures.jsonl", validateFixture)) {
      const [{ value: location }, { value: verdicts }] = [await locations.next(), await groups.next()];
      if (location?.fixture_id !== fixture.id)
        this.fail("locations.jsonl", `has no row for ${fixture.id} in its place.`);
      if (verdicts?.[0]?.fixture_id !== fixture.id)
        this.fail("verdicts.jsonl", `has no row for ${fixture.id} in its place.`);
      const trials = verdicts.map((verdict) => ({
        verdict,
        trace: this.json(`${caseFolder(verdict)}/tool-trace.json`, validateTrace),
      }));
      const worst = worstOf(trials);
      const triage =
        triages && worst.verdict.status !== "pass" ? this.#triageOf(worst, (await triages.next()).value) : undefined;
      yield { fixture, location, verdicts, ...worst, triage, traces: trials.map(({ trace }) => trace) };
    }
    if (!(await groups.next()).done || !(await locations.next()).done)
      this.fail("fixtures.jsonl", "lacks a fixture that other files have a row for.");
    if (triages && !(await triages.next()).done) this.fail("triage.jsonl", "has a row for no case that did not pass.");
  }

  /** What a row says is not worked out again: a plugin may have said it, or another release's rules. */
  #triageOf({ verdict, trace }: Pick<CaseView, "verdict" | "trace">, row: Triage | undefined): Triage {
    const { fixture_id: id, trial } = verdict;
    if (row?.fixture_id !== id || row.trial !== trial)
      this.fail("triage.jsonl", `has no row for trial ${trial} of ${id} in its place.`);
    if (row.event === undefined ? trace.events.length > 0 : row.event >= trace.events.length)
      this.fail("triage.jsonl", `names no event of the trace of ${id}.`);
    return row;
  }

  #check(file: string): void {
    const fault = this.faultOf(file);
    if (fault) this.fail(file, fault);
  }

  #parse(file: string): unknown {
    let value: unknown;
    try {
      value = JSON.parse(readFileSync(join(this.dir, file), "utf8"));
    } catch {
      this.fail(file, "is not valid JSON.");
    }
    return isTooDeep(value) ? this.fail(file, TOO_DEEP) : value;
  }

  #valid<T>(file: string, validate: Validator<T>, value: unknown, line?: number): T {
    const checked = validate(value);
    return checked.ok ? checked.value : this.fail(file, checked.issues.slice(0, 3).map(describeIssue).join(" "), line);
  }
}
