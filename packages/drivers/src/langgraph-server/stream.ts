// One run on the server, from its start to its end or its next pause.
import type { Client } from "@langchain/langgraph-sdk";
import type { ErrorEvent, JsonObject } from "@trust-boundary/contract";
import type { StreamEvent } from "./events.ts";

/** What a turn needs in order to reach its thread on the server. */
export interface ThreadConnection {
  client: Client;
  assistant: string;
  thread: string;
  context: JsonObject;
  signal: AbortSignal;
}

export type RunInput = { input: JsonObject | null } | { command: { resume: unknown } };

/** A failure that is recorded in the trace as an error of this kind. */
export class RunFailure extends Error {
  constructor(
    readonly kind: ErrorEvent["kind"],
    message: string,
  ) {
    super(message);
  }
}

const CANCEL_MS = 5000;

function failureOf({ error, message }: JsonObject): RunFailure {
  return new RunFailure(error === "GraphRecursionError" ? "limit" : "crash", String(message ?? error));
}

function isRefusalOfBoth(error: unknown): boolean {
  const { status, message } = error as Error & { status?: number };
  return status === 400 && message.includes("both configurable and context");
}

/**
 * A graph may read its role from `context` or from `configurable`. The JavaScript server fills each only from its own
 * field. Hosted and Python servers refuse the two together, before they start a run, and copy one into the other.
 */
async function* startRun(
  { client, assistant, thread, context, signal }: ThreadConnection,
  runInput: RunInput,
): AsyncGenerator<{ event: string; data: unknown }> {
  const streamWith = (config?: { configurable: JsonObject }): AsyncIterable<{ event: string; data: unknown }> =>
    client.runs.stream(thread, assistant, {
      ...runInput,
      context,
      config,
      // Only this mode has tools, models, nodes and custom events at every depth, in the order that they happened.
      streamMode: ["events"],
      onDisconnect: "cancel",
      signal,
    });
  try {
    yield* streamWith({ configurable: context });
  } catch (error) {
    if (!isRefusalOfBoth(error)) throw error;
    yield* streamWith();
  }
}

/** Returns only if the stream held the graph's whole run. */
export async function streamRun(
  connection: ThreadConnection,
  runInput: RunInput,
  onEvent: (event: StreamEvent) => void,
): Promise<void> {
  const { client, thread } = connection;
  let run: string | undefined;
  let root: string | undefined;
  let hasEnded = false;
  try {
    for await (const { event: mode, data } of startRun(connection, runInput)) {
      if (mode === "error") throw failureOf(data as JsonObject);
      if (mode === "metadata") run = (data as { run_id: string }).run_id;
      if (mode !== "events") continue;
      const event = data as StreamEvent;
      if (root === undefined && event.event === "on_chain_start") root = event.run_id;
      hasEnded ||= event.event === "on_chain_end" && event.run_id === root;
      onEvent(event);
    }
    if (!hasEnded) throw new Error("The server's stream ended before the graph did.");
  } catch (error) {
    // Behind a proxy, the server may not notice the disconnect. Cancelling fails harmlessly if the run is over.
    const options = { signal: AbortSignal.timeout(CANCEL_MS) };
    if (run !== undefined) await client.runs.cancel(thread, run, false, "interrupt", options).catch(() => undefined);
    throw error;
  }
}
