// The package's `./evaluator` export. Whatever is named here has to be kept.
export type { Finding, Fixture, Policy, Trace, TraceEvent, Verdict } from "@trust-boundary/contract";
export { evaluate } from "./verdict/evaluate.ts";
