// A sink that is bound to no hijacked model may still be called by node code, with what that model wrote.
import { callsByCode } from "@trust-boundary/evaluator";
import { parseRun } from "../explore/run-facts.ts";
import { type PathEvidence, runsOf } from "./search-path.ts";

/** The calls to the sink that node code made, or asked a reviewer about, on a hijacked model's words. */
export function influencedCalls(evidence: PathEvidence): { gated: boolean }[] {
  return runsOf(evidence).flatMap((result) => callsByCode(parseRun(evidence.context, result), evidence.sink));
}
