// Reads a run folder. Each file is checked against its hash and its schema before it is used.
import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import {
  type CaseView,
  describeIssue,
  FORMAT,
  inputError,
  MANIFEST,
  MAX_DEPTH,
  type Manifest,
  type RunView,
  readRecords,
  type Summary,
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
import { isObject, isTooDeep, RULES_REVISION } from "@trust-boundary/evaluator";
import { caseFolder } from "../format/case-files.ts";
import { worstOf } from "../format/eval-result.ts";
import { manifestText } from "../format/manifest.ts";
import { type Listing, listingOf, listingOnDisk } from "./listing.ts";

export type StoredCase = CaseView & { traces: Trace[] };

const chunk = Buffer.alloc(1 << 16);

function hashFile(path: string): string {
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
  /** The folder as the user named it. */
  readonly name: string;
  readonly dir: string;
  readonly listing: Listing;
  /** Whether the manifest is laid out exactly as a run writes it. */
  readonly isAsWritten: boolean;
  #manifest: Manifest | undefined;

  constructor(folder: string, cwd: string) {
    this.name = folder;
    this.dir = resolve(cwd, folder);
    if (!statSync(this.dir, { throwIfNoEntry: false })?.isDirectory())
      throw inputError(folder, "is not a folder. Name a run folder.");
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

  /** The whole manifest, parsed into memory. `listing` costs far less. */
  get manifest(): Manifest {
    if (this.#manifest) return this.#manifest;
    const value = this.#parse(MANIFEST);
    const { format, version } = (value ?? {}) as { format?: unknown; version?: unknown };
    if (format === FORMAT.format && Number(version) > FORMAT.version)
      this.fail(MANIFEST, `has format version ${version}. Upgrade trust-boundary-eval to read it.`);
    this.#manifest = this.#validate(MANIFEST, validateManifest, value);
    return this.#manifest;
  }

  fail(file: string, message: string, line?: number): never {
    throw inputError(join(this.name, file), message, line);
  }

  has(file: string): boolean {
    return this.listing.hashOf(file) !== undefined;
  }

  /** How a file differs from the manifest, if it does. A link is never followed: it could lead out of the folder. */
  fileProblem(file: string): string | undefined {
    const listed = this.listing.hashOf(file);
    if (listed === undefined) return "is not in the manifest.";
    if (file.split("/").some((part) => part === ".." || part === "" || /[\\\0]/.test(part)))
      return "is not a path inside the folder.";
    try {
      if (!lstatSync(join(this.dir, file)).isFile()) return "is not a plain file.";
      if (hashFile(join(this.dir, file)) !== listed)
        return "was changed after the run: its hash is not the manifest's.";
    } catch {
      return "is missing.";
    }
    return undefined;
  }

  json<T = unknown>(file: string, validate?: Validator<T>): T {
    this.#checkHash(file);
    const value = this.#parse(file);
    return validate ? this.#validate(file, validate, value) : (value as T);
  }

  async *rows<T>(file: string, validate: Validator<T>): AsyncGenerator<T, undefined> {
    this.#checkHash(file);
    for await (const batch of readRecords(join(this.dir, file))) {
      for (const entry of batch)
        yield entry.ok
          ? this.#validate(file, validate, entry.value, entry.line)
          : this.fail(file, entry.message, entry.line);
    }
  }

  /** The revision is checked before the schema, since a later release may also have added keys. */
  summary(): Summary {
    const value = this.json("summary.json");
    const rules = isObject(value) ? value.rules : undefined;
    if (typeof rules === "number" && rules > RULES_REVISION)
      this.fail(
        "summary.json",
        `was judged by rules revision ${rules}, and this release knows only up to ${RULES_REVISION}. Upgrade trust-boundary-eval to read it.`,
      );
    return this.#validate("summary.json", validateSummary, value);
  }

  view(): RunView {
    return {
      summary: this.summary(),
      policy: this.json("policy.json", validatePolicy),
      scan: this.has("scan.json") ? this.json("scan.json", validateScan) : undefined,
      baseline: this.has("baseline.json") ? this.json("baseline.json", validateComparison) : undefined,
    };
  }

  /** Yields the verdicts of each fixture's trials. */
  async *verdicts(): AsyncGenerator<Verdict[], undefined> {
    const { trials } = this.summary();
    const group: Verdict[] = [];
    for await (const verdict of this.rows("verdicts.jsonl", validateVerdict)) {
      const { fixture_id: id, trial } = verdict;
      group.push(verdict);
      if (trial !== group.length || id !== group[0]?.fixture_id)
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
        triages && worst.verdict.status !== "pass" ? this.#checkTriage(worst, (await triages.next()).value) : undefined;
      yield { fixture, location, verdicts, ...worst, triage, traces: trials.map(({ trace }) => trace) };
    }
    const [spareGroup, spareLocation, spareTriage] = [
      await groups.next(),
      await locations.next(),
      await triages?.next(),
    ];
    if (!spareGroup.done || !spareLocation.done)
      this.fail("fixtures.jsonl", "lacks a fixture that other files have a row for.");
    if (spareTriage?.value) this.fail("triage.jsonl", "has a row for no case that did not pass.");
  }

  /** Checks that a triage row is for this trial. It is not recomputed: a plugin or another release may have made it. */
  #checkTriage({ verdict, trace }: Pick<CaseView, "verdict" | "trace">, row: Triage | undefined): Triage {
    const { fixture_id: id, trial } = verdict;
    if (row?.fixture_id !== id || row.trial !== trial)
      this.fail("triage.jsonl", `has no row for trial ${trial} of ${id} in its place.`);
    if (row.event === undefined ? trace.events.length > 0 : row.event >= trace.events.length)
      this.fail("triage.jsonl", `names no event of the trace of ${id}.`);
    return row;
  }

  #checkHash(file: string): void {
    const problem = this.fileProblem(file);
    if (problem) this.fail(file, problem);
  }

  #parse(file: string): unknown {
    let value: unknown;
    try {
      value = JSON.parse(readFileSync(join(this.dir, file), "utf8"));
    } catch {
      this.fail(file, "is not valid JSON.");
    }
    return isTooDeep(value, MAX_DEPTH) ? this.fail(file, TOO_DEEP) : value;
  }

  #validate<T>(file: string, validate: Validator<T>, value: unknown, line?: number): T {
    const checked = validate(value);
    return checked.ok ? checked.value : this.fail(file, checked.issues.slice(0, 3).map(describeIssue).join(" "), line);
  }
}
