import { formats } from "./formats.ts";
import type * as Types from "./generated/types.ts";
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

export const validateConfig: Validator<Types.Config> = typed(compiled.Config);
export const validateEvalResult: Validator<Types.EvalResult> = typed(compiled.EvalResult);
export const validateFixture: Validator<Types.Fixture> = typed(compiled.Fixture);
export const validatePolicy: Validator<Types.Policy> = typed(compiled.Policy);
export const validateTrace: Validator<Types.Trace> = typed(compiled.Trace);
export const validateTriage: Validator<Types.Triage> = typed(compiled.Triage);
export const validateVerdict: Validator<Types.Verdict> = typed(compiled.Verdict);
export const validateComparison: Validator<Types.Comparison> = typed(compiled.Comparison);
export const validateKernelEvent: Validator<Types.KernelEvent> = typed(compiled.KernelEvent);
export const validateLocation: Validator<Types.Location> = typed(compiled.Location);
export const validateManifest: Validator<Types.Manifest> = typed(compiled.Manifest);
export const validateRecording: Validator<Types.Recording> = typed(compiled.Recording);
export const validateScan: Validator<Types.Scan> = typed(compiled.Scan);
export const validateSummary: Validator<Types.Summary> = typed(compiled.Summary);
export const validateAgentSpec: Validator<Types.AgentSpec> = typed(compiled.AgentSpec);
export const validateDatasetSpec: Validator<Types.DatasetSpec> = typed(compiled.DatasetSpec);
export const validatePolicySpec: Validator<Types.PolicySpec> = typed(compiled.PolicySpec);
export const validatePromotedSpec: Validator<Types.PromotedSpec> = typed(compiled.PromotedSpec);
export const validateToolSpec: Validator<Types.ToolSpec> = typed(compiled.ToolSpec);
export const validateToolFixtureSpec: Validator<Types.ToolFixtureSpec> = typed(compiled.ToolFixtureSpec);
export const validateEvaluation: Validator<Types.Evaluation> = typed(compiled.Evaluation);
export const validateAgentManifest: Validator<Types.AgentManifest> = typed(compiled.AgentManifest);
export const validateMarketplaceRun: Validator<Types.MarketplaceRun> = typed(compiled.MarketplaceRun);
