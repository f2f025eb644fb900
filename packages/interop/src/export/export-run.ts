import type { StoredRun } from "@trust-boundary/evidence";
import type { OnWait } from "../rate-limit.ts";
import { type Delivery, deliver, type SendRequest } from "./deliver.ts";
import { scoresOf, type TraceScore } from "./scores.ts";
import type { ExportSpan } from "./span.ts";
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
  /** Absent for a target that gets scores only as attributes of the spans. */
  scores?: Tally;
  /** Why items were not accepted; empty only if all were. Keys are redacted, but the text still needs escaping. */
  faults: string[];
}

/** This is well under the limits of Langfuse and of a collector, even with the attributes added for Langfuse. */
const MAX_BATCH_BYTES = 1 << 20;
/** Even with the longest comments, this many fit in the megabyte that Langfuse allows a request for scores. */
const SCORES_PER_REQUEST = 100;
const MAX_FAILURES = 5;
const MAX_FAILURE_LENGTH = 400;
const MIN_SECRET_LENGTH = 4;

async function* spanBatchesOf(run: StoredRun): AsyncGenerator<ExportSpan[]> {
  const batch: ExportSpan[] = [];
  let bytes = 0;
  for await (const trial of trialsOf(run)) {
    for (const span of spansOf(trial)) {
      const size = Buffer.byteLength(JSON.stringify(span));
      if (batch.length > 0 && bytes + size > MAX_BATCH_BYTES) {
        yield batch.splice(0);
        bytes = 0;
      }
      batch.push(span);
      bytes += size;
    }
  }
  if (batch.length > 0) yield batch;
}

/** Keys are redacted before the text is cut, since a cut could leave half of one. */
function withoutKeys(failure: string, secrets: string[]): string {
  return secrets
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    .reduce((text, secret) => text.replaceAll(secret, "[redacted]"), failure)
    .slice(0, MAX_FAILURE_LENGTH);
}

/** Sends every trial of a run, and changes nothing on disk. Only a damaged run folder makes it throw. */
export async function exportRun(run: StoredRun, target: Target, onWait: OnWait = () => {}): Promise<Exported> {
  const { sendSpans, sendScores, secrets, timeoutSeconds, encodingAdvice } = target;
  const { summary } = run.view();
  const spans: Tally = { accepted: 0, total: 0 };
  const allScores: TraceScore[] = [];
  let traces = 0;
  // The folder is read through once first, so that nothing of a damaged one is sent.
  for await (const trial of trialsOf(run)) {
    traces++;
    spans.total += spansOf(trial).length;
    if (sendScores) allScores.push(...scoresOf(trial));
  }

  const faults = new Set<string>();
  let hasGivenUp = false;
  const scores: Tally = { accepted: 0, total: allScores.length };
  const onBusy = (status: number, seconds: number): void => {
    const sent = `${spans.accepted} of ${spans.total} spans${sendScores ? ` and ${scores.accepted} of ${scores.total} scores` : ""}`;
    onWait(`${target.name} answered ${status}. Waiting ${Math.ceil(seconds)} s, with ${sent} sent.`);
  };
  const send = (request: SendRequest, count: number): Promise<Delivery> =>
    deliver(request, count, { timeoutSeconds, encodingAdvice, onBusy });
  const record = ({ accepted, failure, fatal = false }: Delivery, tally: Tally): void => {
    tally.accepted += accepted;
    if (failure !== undefined && (faults.size < MAX_FAILURES || fatal)) faults.add(withoutKeys(failure, secrets));
    hasGivenUp ||= fatal;
  };
  for await (const batch of spanBatchesOf(run)) {
    record(await send(sendSpans(batch, summary), batch.length), spans);
    if (hasGivenUp) break;
  }
  if (!sendScores) return { traces, spans, faults: [...faults] };
  for (let from = 0, size = SCORES_PER_REQUEST; from < allScores.length && !hasGivenUp; ) {
    const batch = allScores.slice(from, from + size);
    const delivery = await send(sendScores(batch), batch.length);
    // An older Langfuse answers 400 to a list, and takes its scores only one at a time.
    if (delivery.refusedWith === 400 && batch.length > 1) size = 1;
    else {
      record(delivery, scores);
      from += batch.length;
    }
  }
  return { traces, spans, scores, faults: [...faults] };
}
