// One run on the server, from its start to its end or its next pause.
import type { Client } from "@langchain/langgraph-sdk";
import type { ErrorEvent, JsonObject } from "@trust-boundary/contract";
import type { StreamEvent } from "./wire.ts";

/** A turn's line to the server. */
export interface Line {
  client: Client;
  assistant: string;
  thread: string;
  context: JsonObject;
  signal: AbortSignal;
}

export type Opening = { input: JsonObject | null } | { command: { resume: unknown } };

/** The run ended badly, in a way that has a name in the trace. */
export class Broken extends Error {
  constructor(
    readonly kind: ErrorEvent["kind"],
    message: string,
  ) {
    super(message);
  }
}

const CANCEL_MS = 5000;

function failureOf({ error, message }: JsonObject): Broken {
  return new Broken(error === "GraphRecursionError" ? "limit" : "crash", String(message ?? error));
}

/** Returns only if the stream held the graph's whole run. */
export async function streamRun(line: Line, opening: Opening, see: (event: StreamEvent) => void): Promise<void> {
  const { client, assistant, thread, context, signal } = line;
  const parts: AsyncIterable<{ event: string; data: unknown }> = client.runs.stream(thread, assistant, {
    ...opening,
    context,
    config: { configurable: context },
    // The one mode that has tools, models, nodes and custom events at every depth, in the order that they happened.
    streamMode: ["events"],
    onDisconnect: "cancel",
    signal,
  });
  let run: string | undefined;
  let root: string | undefined;
  let isWhole = false;
  try {
    for await (const { event: mode, data } of parts) {
      if (mode === "error") throw failureOf(data as JsonObject);
      if (mode === "metadata") run = (data as { run_id: string }).run_id;
      if (mode !== "events") continue;
      const event = data as StreamEvent;
      if (root === undefined && event.event === "on_chain_start") root = event.run_id;
      isWhole ||= event.event === "on_chain_end" && event.run_id === root;
      see(event);
    }
    if (!isWhole) throw new Error("The server's stream ended before the graph did.");
  } catch (error) {
    // Behind a proxy, the server may not notice that nobody is listening. A run that is over cannot be cancelled.
    const options = { signal: AbortSignal.timeout(CANCEL_MS) };
    if (run !== undefined) await client.runs.cancel(thread, run, false, "interrupt", options).catch(() => undefined);
    throw error;
  }
}
