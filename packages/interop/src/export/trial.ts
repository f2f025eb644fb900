import type { Fixture, RunView, Trace, Verdict } from "@trust-boundary/contract";
import type { StoredRun } from "@trust-boundary/evidence";
import { hashId, runIdOf } from "./ids.ts";

/** One trial of a stored run, which is exported as one trace. */
export interface StoredTrial extends Pick<RunView, "summary" | "policy"> {
  runId: string;
  traceId: string;
  fixture: Fixture;
  trace: Trace;
  verdict: Verdict;
}

export async function* trialsOf(run: StoredRun): AsyncGenerator<StoredTrial> {
  const { summary, policy } = run.view();
  const runId = runIdOf(run.manifest);
  for await (const { fixture, traces, verdicts } of run.cases()) {
    for (const [index, verdict] of verdicts.entries()) {
      const traceId = hashId(32, runId, fixture.id, verdict.trial);
      yield { summary, policy, runId, traceId, fixture, verdict, trace: traces[index] as Trace };
    }
  }
}
