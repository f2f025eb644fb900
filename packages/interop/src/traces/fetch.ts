// Polls Langfuse until each trace has settled. The free plan allows 30 requests a minute, so one request asks for many
// traces, a settled trace is not asked for again, and the pauses grow while nothing is ready.
import { setTimeout as sleep } from "node:timers/promises";
import type { LangfuseAPIClient } from "@langfuse/core";
import { counted, InputError, inputError, loadOptional } from "@trust-boundary/contract";
import { langfuseAccount } from "../langfuse-account.ts";
import type { OnWait } from "../rate-limit.ts";
import { FetchedTrace } from "./fetched-trace.ts";
import { readPages } from "./langfuse-pages.ts";
import type { Recording } from "./span.ts";

const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 20_000;
const PAUSE_GROWTH = 1.5;
/** The ids go in the address, which has to stay short. */
const TRACES_PER_REQUEST = 25;
const LATE_ADVICE = "Spans from older SDKs can be 15 minutes late, which needs --wait 900.";

/** Reads each trace once, and returns how many milliseconds the server wants before the next read. */
async function readRound(
  client: LangfuseAPIClient,
  traces: FetchedTrace[],
  onLimit: (seconds: number) => void,
): Promise<number> {
  for (let from = 0; from < traces.length; from += TRACES_PER_REQUEST) {
    const batch = traces.slice(from, from + TRACES_PER_REQUEST);
    const expand = [...new Set(batch.flatMap(({ longKeys }) => [...longKeys]))];
    const { observations, failure } = await readPages(client, { ids: batch.map(({ id }) => id), expand, onLimit });
    // The later batches would fail in the same way, so they are not asked for.
    for (const trace of failure ? traces.slice(from) : batch) trace.add(observations, failure?.reason);
    if (failure) return failure.seconds * 1000;
  }
  return 0;
}

async function poll(
  client: LangfuseAPIClient,
  traces: FetchedTrace[],
  waitSeconds: number,
  onWait: OnWait,
): Promise<void> {
  let deadline = Date.now() + waitSeconds * 1000;
  const report = (reason: string, seconds: number): void => {
    const done = traces.filter(({ isSettled }) => isSettled).length;
    onWait(`${reason} Waiting ${Math.ceil(seconds)} s, with ${done} of ${counted(traces.length, "trace")} fetched.`);
  };
  const onLimit = (seconds: number): void => {
    // `--wait` is for late spans, so the rate limit does not use it up.
    deadline += seconds * 1000;
    report("Langfuse answered 429, for its rate limit.", seconds);
  };
  let backoff = FIRST_PAUSE_MS;
  for (let pending = traces; ; ) {
    const asked = await readRound(client, pending, onLimit);
    const left = deadline - Date.now();
    const hasTime = left >= Math.max(FIRST_PAUSE_MS, asked);
    // A complete trace that has not changed since it first looked complete may finish its reads after the deadline.
    pending = pending.filter((trace) => !trace.isSettled && (hasTime || trace.isConfirming));
    if (pending.length === 0 || asked === Infinity || (!hasTime && asked > FIRST_PAUSE_MS)) return;
    if (pending.some(({ isConfirming }) => isConfirming)) backoff = FIRST_PAUSE_MS;
    const pause = Math.max(FIRST_PAUSE_MS, asked, Math.min(backoff, left));
    if (pause > FIRST_PAUSE_MS)
      report(`${pending[0]?.failure ?? "Langfuse does not have every span yet"}.`, pause / 1000);
    await sleep(pause);
    backoff = Math.min(backoff * PAUSE_GROWTH, MAX_PAUSE_MS);
  }
}

function recordingOf({ recording, isSettled, failure }: FetchedTrace): Recording {
  if (isSettled) return recording;
  if (failure)
    return { ...recording, incomplete: `${failure} when the wait ended. Check LANGFUSE_BASE_URL, or try again later.` };
  const incomplete =
    recording.spans.length > 0
      ? "It had not settled in Langfuse when --wait ran out."
      : "Langfuse had no such trace when --wait ran out. Check the id and LANGFUSE_BASE_URL.";
  return { ...recording, incomplete: `${incomplete} ${LATE_ADVICE}` };
}

/** A trace that is not complete in `waitSeconds` is marked so, and cannot pass. It throws if no trace came at all. */
export async function fetchRecordings(
  ids: string[],
  env: NodeJS.ProcessEnv,
  waitSeconds: number,
  onWait: OnWait,
): Promise<Recording[]> {
  if (ids.length === 0) return [];
  if (ids.some((id) => id.trim() === "")) throw inputError("--langfuse", "needs a trace's id.");
  const { baseUrl, publicKey, secretKey } = langfuseAccount(env);
  const core = await loadOptional("--langfuse", ["@langfuse/core"], () => import("@langfuse/core"));
  const client = new core.LangfuseAPIClient({ environment: baseUrl, username: publicKey, password: secretKey });
  const traces = [...new Set(ids)].map((id) => new FetchedTrace(id));
  await poll(client, traces, waitSeconds, onWait);
  const recordings = traces.map(recordingOf);
  if (recordings.some(({ spans }) => spans.length > 0)) return recordings;
  throw new InputError(recordings.map(({ file, incomplete = "" }) => ({ file, message: incomplete })));
}
