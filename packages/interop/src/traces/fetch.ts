// Langfuse takes in spans some time after they end, and in no order, so one answer may be any part of a trace.
import { setTimeout as sleep } from "node:timers/promises";
import type { LangfuseAPIClient } from "@langfuse/core";
import { InputError, type Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { langfuseAccount } from "../langfuse-account.ts";
import { loadOptional } from "../optional.ts";
import { readObservation } from "./langfuse.ts";
import { Malformed, type Recording, type Span } from "./span.ts";
import { Tree } from "./tree.ts";
import { asText, bounded, field } from "./values.ts";

const PAUSE_MS = 1000;
/** A trace that looks whole may still gain a leaf, so it must stay the same for this many further reads. */
const QUIET_READS = 2;
const PAGE_SIZE = 1000;
const REQUEST_SECONDS = 30;
/** The API cuts a metadata value to this length, unless it is asked for by its key. */
const METADATA_LENGTH = 200;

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
    if (!Array.isArray(data) || !isObject(meta)) throw new Malformed("the answer is not a page of observations.");
    into.push(...data.filter((observation) => field(observation, "traceId") === traceId));
    cursor = page.meta.cursor || undefined;
    if (cursor && cursors.has(cursor)) throw new Malformed("the pages go round in a circle.");
    if (cursor) cursors.add(cursor);
  } while (cursor);
}

function longKeysIn(observations: Json[]): string[] {
  return observations.flatMap((observation) => {
    const metadata = field(observation, "metadata");
    const members = isObject(metadata) ? Object.entries(metadata) : [];
    return members.filter(([, value]) => asText(bounded(value)).length >= METADATA_LENGTH).map(([key]) => key);
  });
}

/** What went wrong, and how long to wait. It throws where waiting would not help. The server's own words are not shown. */
function setbackOf(error: unknown, file: string): { reason: string; pause: number } {
  const { statusCode, rawResponse } = error as { statusCode?: number; rawResponse?: { headers: Headers } };
  const refuse = (message: string): InputError => new InputError([{ file, message }]);
  if (error instanceof Malformed) throw refuse(`${error.message} Check LANGFUSE_BASE_URL.`);
  if (statusCode === undefined) return { reason: "Langfuse could not be reached", pause: PAUSE_MS };
  const reason = `Langfuse answered ${statusCode}`;
  if (statusCode === 401 || statusCode === 403)
    throw refuse(`${reason}. Check LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.`);
  if (statusCode !== 408 && statusCode !== 429 && statusCode < 500) {
    throw refuse(`${reason}, and no observations. Check LANGFUSE_BASE_URL, and that it has the v2 observations API.`);
  }
  const after = rawResponse?.headers.get("retry-after") ?? "";
  const asked = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return { reason, pause: Math.max(PAUSE_MS, asked || 0) };
}

async function fetchOne(client: LangfuseAPIClient, id: string, waitSeconds: number): Promise<Recording> {
  const file = `langfuse:${id}`;
  const deadline = Date.now() + waitSeconds * 1000;
  // Whatever any read showed is kept, so a replica that lags cannot take a call back.
  const seen = new Map<string, Span>();
  const expand = new Set<string>();
  let quiet = 0;
  for (;;) {
    const observations: Json[] = [];
    let setback: ReturnType<typeof setbackOf> | undefined;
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
      setback = setbackOf(error, file);
    }
    for (const key of longKeysIn(observations)) expand.add(key);
    const recording = { id, spans: [...seen.values()], file, line: 1 };
    const tree = new Tree(recording.spans);
    const isAll = !setback && observations.length >= tree.spans.length && tree.holes().length === 0;
    quiet = isAll && seen.size + expand.size === before ? quiet + 1 : 0;
    if (quiet === QUIET_READS) return recording;
    const pause = setback?.pause ?? PAUSE_MS;
    // One that is whole, and has not changed since it was first seen so, is given the time to prove it.
    const isProving = isAll && (quiet > 0 || before === 0);
    if (Date.now() + pause > deadline && !isProving) {
      const reason =
        setback?.reason ?? (seen.size > 0 ? "It had not settled in Langfuse" : "Langfuse had no such trace");
      const unsettled = `${reason} when --wait ran out.`;
      if (seen.size > 0) return { ...recording, unsettled };
      throw new InputError([{ file, message: `${unsettled} Check the id and LANGFUSE_BASE_URL, or wait longer.` }]);
    }
    await sleep(pause);
  }
}

/** Each trace has `waitSeconds` to become whole. One that does not is marked so, and cannot pass. */
export async function fetchRecordings(
  ids: string[],
  env: NodeJS.ProcessEnv,
  waitSeconds: number,
): Promise<Recording[]> {
  if (ids.length === 0) return [];
  if (ids.some((id) => id.trim() === ""))
    throw new InputError([{ file: "--langfuse", message: "needs a trace's id." }]);
  const { baseUrl, publicKey, secretKey } = langfuseAccount(env);
  const core = await loadOptional("--langfuse", ["@langfuse/core"], () => import("@langfuse/core"));
  const client = new core.LangfuseAPIClient({ environment: baseUrl, username: publicKey, password: secretKey });
  const recordings: Recording[] = [];
  for (const id of new Set(ids)) recordings.push(await fetchOne(client, id, waitSeconds));
  return recordings;
}
