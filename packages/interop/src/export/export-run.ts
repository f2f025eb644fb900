import type { StoredRun } from "@trust-boundary/runner";
import pMap from "p-map";
import { type Attempt, deliver } from "./deliver.ts";
import { type Score, scoresOf } from "./scores.ts";
import type { Span } from "./span.ts";
import type { Target } from "./target.ts";
import { trialsOf } from "./trial.ts";
import { spansOf } from "./trial-spans.ts";

interface Tally {
  accepted: number;
  total: number;
}

export interface Exported {
  traces: number;
  spans: Tally;
  /** Absent where scores travel only inside the spans. */
  scores?: Tally;
  /** Empty only if the server took everything. They hold no key, but are not yet safe to print. */
  faults: string[];
}

/** Well under the limits of Langfuse and of a collector, even with the attributes that Langfuse adds. */
const BATCH_BYTES = 1 << 20;
const SCORES_AT_ONCE = 4;
const MOST_FAULTS = 5;
const LONGEST_FAULT = 400;
const SHORTEST_SECRET = 4;

async function* batchesOf(run: StoredRun): AsyncGenerator<Span[]> {
  const batch: Span[] = [];
  let bytes = 0;
  for await (const trial of trialsOf(run)) {
    for (const span of spansOf(trial)) {
      const size = Buffer.byteLength(JSON.stringify(span));
      if (batch.length > 0 && bytes + size > BATCH_BYTES) {
        yield batch.splice(0);
        bytes = 0;
      }
      batch.push(span);
      bytes += size;
    }
  }
  if (batch.length > 0) yield batch;
}

/** Keys are taken out before the text is cut, or a cut could leave half of one. */
function withoutKeys(fault: string, secrets: string[]): string {
  return secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    .reduce((text, secret) => text.replaceAll(secret, "[redacted]"), fault)
    .slice(0, LONGEST_FAULT);
}

/** Sends every trial of a run, and changes nothing on disk. Only a damaged run folder makes it throw. */
export async function exportRun(run: StoredRun, target: Target): Promise<Exported> {
  const { sendSpans, sendScore, secrets, timeoutSeconds } = target;
  const { summary } = run.view();
  const spans: Tally = { accepted: 0, total: 0 };
  const allScores: Score[] = [];
  let traces = 0;
  // The folder is read through once first, so that nothing of a damaged one is sent.
  for await (const trial of trialsOf(run)) {
    traces++;
    spans.total += spansOf(trial).length;
    if (sendScore) allScores.push(...scoresOf(trial));
  }

  const faults = new Set<string>();
  let isOver = false;
  const send = async (attempt: Attempt, count: number, tally: Tally): Promise<void> => {
    if (isOver) return;
    const { accepted, fault, fatal = false } = await deliver(attempt, count, timeoutSeconds);
    tally.accepted += accepted;
    if (fault !== undefined && (faults.size < MOST_FAULTS || fatal)) faults.add(withoutKeys(fault, secrets));
    isOver ||= fatal;
  };
  for await (const batch of batchesOf(run)) {
    await send(sendSpans(batch, summary), batch.length, spans);
    if (isOver) break;
  }
  if (!sendScore) return { traces, spans, faults: [...faults] };
  const scores: Tally = { accepted: 0, total: allScores.length };
  await pMap(allScores, (score) => send(sendScore(score), 1, scores), { concurrency: SCORES_AT_ONCE });
  return { traces, spans, scores, faults: [...faults] };
}
