// What has been read of one trace from Langfuse, which ingests spans late and in any order.
import { inputError, type Json } from "@trust-boundary/contract";
import { asText, isObject } from "@trust-boundary/evaluator";
import { readObservation } from "./langfuse.ts";
import { BadRecord, type Recording, type Span } from "./span.ts";
import { SpanTree } from "./tree.ts";
import { field, storable } from "./values.ts";

/** A trace that looks complete may still gain a leaf span, so it must stay the same for this many further reads. */
const UNCHANGED_READS = 2;
/** The API cuts a metadata value to this length, unless it is asked for by its key. */
const MAX_METADATA_LENGTH = 200;

function longKeysIn(observation: Json): string[] {
  const metadata = field(observation, "metadata");
  const members = isObject(metadata) ? Object.entries(metadata) : [];
  return members.filter(([, value]) => asText(storable(value)).length >= MAX_METADATA_LENGTH).map(([key]) => key);
}

export class FetchedTrace {
  readonly id: string;
  readonly longKeys: Set<string> = new Set();
  /** The trace looks complete, and has not changed since it first appeared or since the read before. */
  isConfirming = false;
  /** Why the last read failed, if it did. */
  failure?: string;
  /** The spans of every read are kept, so that a lagging replica cannot make a call disappear. */
  readonly #seen = new Map<string, Span>();
  #unchanged = 0;

  constructor(id: string) {
    this.id = id;
  }

  get isSettled(): boolean {
    return this.#unchanged >= UNCHANGED_READS;
  }

  get recording(): Recording {
    return { id: this.id, spans: [...this.#seen.values()], file: `langfuse:${this.id}`, line: 1 };
  }

  /** Takes in one read, which may hold other traces' observations too. */
  add(read: Json[], failure: string | undefined): void {
    const observations = read.filter((observation) => field(observation, "traceId") === this.id);
    const size = (): number => this.#seen.size + this.longKeys.size;
    const before = size();
    try {
      for (const span of observations.flatMap((observation) => readObservation(observation).span ?? []))
        this.#seen.set(JSON.stringify({ ...span, attributes: [...span.attributes] }), span);
    } catch (error) {
      throw error instanceof BadRecord
        ? inputError(this.recording.file, `${error.message} Check LANGFUSE_BASE_URL.`)
        : error;
    }
    for (const key of observations.flatMap(longKeysIn)) this.longKeys.add(key);
    const tree = new SpanTree(this.recording.spans);
    const isComplete = !failure && observations.length >= tree.spans.length && tree.gapReasons().length === 0;
    this.#unchanged = isComplete && size() === before ? this.#unchanged + 1 : 0;
    this.isConfirming = isComplete && (this.#unchanged > 0 || before === 0);
    this.failure = failure;
  }
}
