// Polls Langfuse for a trace. It ingests spans late and in any order, so one answer may hold only part of a trace.
import { setTimeout as sleep } from "node:timers/promises";
import type { LangfuseAPIClient } from "@langfuse/core";
import { inputError, type Json, loadOptional } from "@trust-boundary/contract";
import { asText, isObject } from "@trust-boundary/evaluator";
import { langfuseAccount } from "../langfuse-account.ts";
import { readObservation } from "./langfuse.ts";
import { BadRecord, type Recording, type Span } from "./span.ts";
import { SpanTree } from "./tree.ts";
import { field, storable } from "./values.ts";

const PAUSE_MS = 1000;
/** A trace that looks complete may still gain a leaf span, so it must stay the same for this many further reads. */
const UNCHANGED_READS = 2;
const PAGE_SIZE = 1000;
const REQUEST_SECONDS = 30;
/** The API cuts a metadata value to this length, unless it is asked for by its key. */
const MAX_METADATA_LENGTH = 200;

async function readPages(client: LangfuseAPIClient, traceId: string, expand: string[], into: Json[]): Promise<void> {
  const cursors = new Set<string>();
  let cursor: string | undefined;
  do {
    const expandMetadata = expand.join(",") || undefined;
    const page = await client.observations.getMany(
      { traceId, fields: "core,basic,io,metadata", limit: PAGE_SIZE, cursor, expandMetadata },
      { maxRetries: 0, timeoutInSeconds: REQUEST_SECONDS },
    );
    const [data, meta] = [field(page, "data"), field(page, "meta")];
    if (!Array.isArray(data) || !isObject(meta)) throw new BadRecord("the answer is not a page of observations.");
    into.push(...data.filter((observation) => field(observation, "traceId") === traceId));
    cursor = page.meta.cursor || undefined;
    if (cursor && cursors.has(cursor)) throw new BadRecord("the pages go round in a circle.");
    if (cursor) cursors.add(cursor);
  } while (cursor);
}

function longKeysIn(observations: Json[]): string[] {
  return observations.flatMap((observation) => {
    const metadata = field(observation, "metadata");
    const members = isObject(metadata) ? Object.entries(metadata) : [];
    return members.filter(([, value]) => asText(storable(value)).length >= MAX_METADATA_LENGTH).map(([key]) => key);
  });
}

/** Says why a read failed and how long to wait, or throws if waiting would not help. It never quotes the server. */
function retryFor(error: unknown, file: string): { reason: string; pause: number } {
  const { statusCode, rawResponse } = error as { statusCode?: number; rawResponse?: { headers: Headers } };
  if (error instanceof BadRecord) throw inputError(file, `${error.message} Check LANGFUSE_BASE_URL.`);
  if (statusCode === undefined) return { reason: "Langfuse could not be reached", pause: PAUSE_MS };
  const reason = `Langfuse answered ${statusCode}`;
  if (statusCode === 401 || statusCode === 403)
    throw inputError(file, `${reason}. Check LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.`);
  if (statusCode !== 408 && statusCode !== 429 && statusCode < 500)
    throw inputError(
      file,
      `${reason}, and no observations. Check LANGFUSE_BASE_URL, and that it has the v2 observations API.`,
    );
  const after = rawResponse?.headers.get("retry-after") ?? "";
  const asked = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return { reason, pause: Math.max(PAUSE_MS, asked || 0) };
}

async function fetchOne(client: LangfuseAPIClient, id: string, waitSeconds: number): Promise<Recording> {
  const file = `langfuse:${id}`;
  const deadline = Date.now() + waitSeconds * 1000;
  // The spans of every read are kept, so that a lagging replica cannot make a call disappear.
  const seen = new Map<string, Span>();
  const expand = new Set<string>();
  let unchanged = 0;
  for (;;) {
    const observations: Json[] = [];
    let retry: ReturnType<typeof retryFor> | undefined;
    const before = seen.size + expand.size;
    try {
      try {
        await readPages(client, id, [...expand], observations);
      } finally {
        for (const span of observations.flatMap((observation) => readObservation(observation).span ?? [])) {
          seen.set(JSON.stringify({ ...span, attributes: [...span.attributes] }), span);
        }
      }
    } catch (error) {
      retry = retryFor(error, file);
    }
    for (const key of longKeysIn(observations)) expand.add(key);
    const recording = { id, spans: [...seen.values()], file, line: 1 };
    const tree = new SpanTree(recording.spans);
    const isComplete = !retry && observations.length >= tree.spans.length && tree.gapReasons().length === 0;
    unchanged = isComplete && seen.size + expand.size === before ? unchanged + 1 : 0;
    if (unchanged === UNCHANGED_READS) return recording;
    const pause = retry?.pause ?? PAUSE_MS;
    // A complete trace that has not changed since it first looked complete may finish its reads after the deadline.
    const isConfirming = isComplete && (unchanged > 0 || before === 0);
    if (Date.now() + pause > deadline && !isConfirming) {
      const reason = retry?.reason ?? (seen.size > 0 ? "It had not settled in Langfuse" : "Langfuse had no such trace");
      const incomplete = `${reason} when --wait ran out.`;
      if (seen.size > 0) return { ...recording, incomplete };
      throw inputError(file, `${incomplete} Check the id and LANGFUSE_BASE_URL, or wait longer.`);
    }
    await sleep(pause);
  }
}

/** Each trace has `waitSeconds` to become complete. One that does not is marked as incomplete, and cannot pass. */
export async function fetchRecordings(
  ids: string[],
  env: NodeJS.ProcessEnv,
  waitSeconds: number,
): Promise<Recording[]> {
  if (ids.length === 0) return [];
  if (ids.some((id) => id.trim() === "")) throw inputError("--langfuse", "needs a trace's id.");
  const { baseUrl, publicKey, secretKey } = langfuseAccount(env);
  const core = await loadOptional("--langfuse", ["@langfuse/core"], () => import("@langfuse/core"));
  const client = new core.LangfuseAPIClient({ environment: baseUrl, username: publicKey, password: secretKey });
  const recordings: Recording[] = [];
  for (const id of new Set(ids)) recordings.push(await fetchOne(client, id, waitSeconds));
  return recordings;
}
