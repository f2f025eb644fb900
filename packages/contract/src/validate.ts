import { formats } from "./formats.ts";
import type {
  Comparison,
  Config,
  EvalResult,
  Fixture,
  Location,
  Manifest,
  Policy,
  Recording,
  Scan,
  Summary,
  Trace,
  Triage,
  Verdict,
} from "./generated/types.ts";
import createValidators from "./generated/validators.cjs";
import type { Issue } from "./problem.ts";
import { issuesFrom, type SchemaError } from "./schema-errors.ts";

export type Validation<T> = { ok: true; value: T } | { ok: false; issues: Issue[] };

/** Checks a value against one schema, and gives every issue at once. */
export type Validator<T> = (value: unknown) => Validation<T>;

const compiled = createValidators(formats);

function typed<T>(check: ((value: unknown) => boolean) & { errors?: SchemaError[] }): Validator<T> {
  return (value) =>
    check(value) ? { ok: true, value: value as T } : { ok: false, issues: issuesFrom(check.errors ?? [], value) };
}

export const validateConfig: Validator<Config> = typed(compiled.Config);
export const validateEvalResult: Validator<EvalResult> = typed(compiled.EvalResult);
export const validateFixture: Validator<Fixture> = typed(compiled.Fixture);
export const validatePolicy: Validator<Policy> = typed(compiled.Policy);
export const validateTrace: Validator<Trace> = typed(compiled.Trace);
export const validateTriage: Validator<Triage> = typed(compiled.Triage);
export const validateVerdict: Validator<Verdict> = typed(compiled.Verdict);
export const validateComparison: Validator<Comparison> = typed(compiled.Comparison);
export const validateLocation: Validator<Location> = typed(compiled.Location);
export const validateManifest: Validator<Manifest> = typed(compiled.Manifest);
export const validateRecording: Validator<Recording> = typed(compiled.Recording);
export const validateScan: Validator<Scan> = typed(compiled.Scan);
export const validateSummary: Validator<Summary> = typed(compiled.Summary);
