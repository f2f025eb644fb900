// Reads every page of some traces' observations from Langfuse's API, and waits out its rate limit between pages.
import { setTimeout as sleep } from "node:timers/promises";
import type { LangfuseAPIClient } from "@langfuse/core";
import { inputError, type Json } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { MAX_WAIT_SECONDS, secondsToWait } from "../rate-limit.ts";
import { field, textIn } from "./values.ts";

const PAGE_SIZE = 1000;
const REQUEST_SECONDS = 30;

export interface Query {
  ids: string[];
  /** The metadata keys whose values are wanted whole. */
  expand: string[];
  /** Called before each wait for the rate limit. */
  onLimit(seconds: number): void;
}

export interface Failure {
  /** It never quotes the server. */
  reason: string;
  /** The least time before another read. It is infinite if the rate limit did not lift. */
  seconds: number;
}

type ApiError = { statusCode?: number; rawResponse?: { headers: Headers } };

/** Throws if waiting would not help. */
function failureOf({ statusCode, rawResponse }: ApiError, tries: number, file: string): Failure {
  if (statusCode === undefined) return { reason: "Langfuse could not be reached", seconds: 0 };
  const reason = `Langfuse answered ${statusCode}`;
  if (statusCode === 401 || statusCode === 403)
    throw inputError(file, `${reason}. Check LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.`);
  if (statusCode !== 408 && statusCode !== 429 && statusCode < 500)
    throw inputError(
      file,
      `${reason}, and no observations. Check LANGFUSE_BASE_URL, and that it has the v2 observations API.`,
    );
  const seconds = secondsToWait(statusCode, rawResponse?.headers.get("retry-after"), tries);
  if (statusCode !== 429) return { reason, seconds: seconds ?? 0 };
  return { reason, seconds: seconds === undefined || seconds > MAX_WAIT_SECONDS ? Infinity : seconds };
}

async function readPage(
  client: LangfuseAPIClient,
  { ids, expand, onLimit }: Query,
  cursor: string | undefined,
): Promise<{ page: unknown } | { failure: Failure }> {
  const anyOf = [{ type: "stringOptions", column: "traceId", operator: "any of", value: ids }];
  const request = {
    ...(ids.length === 1 ? { traceId: ids[0] } : { filter: JSON.stringify(anyOf) }),
    fields: "core,basic,io,metadata",
    limit: PAGE_SIZE,
    cursor,
    expandMetadata: expand.join(",") || undefined,
  };
  for (let tries = 1; ; tries++) {
    try {
      return { page: await client.observations.getMany(request, { maxRetries: 0, timeoutInSeconds: REQUEST_SECONDS }) };
    } catch (error) {
      const failure = failureOf(error as ApiError, tries, `langfuse:${ids[0]}`);
      if ((error as ApiError).statusCode !== 429 || failure.seconds === Infinity) return { failure };
      onLimit(failure.seconds);
      await sleep(failure.seconds * 1000);
    }
  }
}

/** A read that fails still gives the observations of the pages before the failure. */
export async function readPages(
  client: LangfuseAPIClient,
  query: Query,
): Promise<{ observations: Json[]; failure?: Failure }> {
  const refusal = (message: string): Error =>
    inputError(`langfuse:${query.ids[0]}`, `${message} Check LANGFUSE_BASE_URL.`);
  const observations: Json[] = [];
  const cursors = new Set<string>();
  let cursor: string | undefined;
  do {
    const answer = await readPage(client, query, cursor);
    if ("failure" in answer) return { observations, failure: answer.failure };
    const [data, meta] = [field(answer.page, "data"), field(answer.page, "meta")];
    if (!Array.isArray(data) || !isObject(meta)) throw refusal("the answer is not a page of observations.");
    observations.push(...data);
    cursor = textIn(meta, "cursor");
    if (cursor && cursors.has(cursor)) throw refusal("the pages go round in a circle.");
    if (cursor) cursors.add(cursor);
  } while (cursor);
  return { observations };
}
