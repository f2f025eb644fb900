// Most checkpoints are never read, so plain data is only copied when it is saved, and serialised when it is read.
import { classIn, type Exports } from "../core/copies.ts";

/** LangGraph's serialiser. Its `dumpsTyped` gives whatever `_dumps` made to the checkpointer, which never looks inside. */
interface Serialiser {
  _dumps?(value: unknown): unknown;
  loadsTyped(type: string, data: unknown): unknown;
}

const NOT_PLAIN = Symbol("not plain");
/** This also ends a cycle. */
const DEEPEST = 16;

class Postponed {
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }
}

function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  const isBare = Array.isArray(value) ? prototype === Array.prototype : prototype === Object.prototype || !prototype;
  return isBare && !("toJSON" in value) && !("rawJSON" in value);
}

function copyOf(value: unknown, depth: number): unknown {
  if (typeof value === "function") return NOT_PLAIN;
  if (typeof value !== "object" || value === null) return value;
  if (depth === DEEPEST || !isPlain(value)) return NOT_PLAIN;
  const copy = (Array.isArray(value) ? value.slice() : { ...value }) as Record<string, unknown>;
  for (const key of Object.keys(copy)) {
    const item = copy[key];
    const itsCopy = copyOf(item, depth + 1);
    if (itsCopy === NOT_PLAIN) return NOT_PLAIN;
    if (itsCopy !== item) copy[key] = itsCopy;
  }
  return copy;
}

function postponing(serialiser: Serialiser): Serialiser {
  const { _dumps: dumps, loadsTyped: loads } = serialiser;
  if (!dumps) return serialiser;
  return Object.assign(serialiser, {
    _dumps(value: unknown): unknown {
      const copy = copyOf(value, 0);
      return copy === NOT_PLAIN ? dumps.call(serialiser, value) : new Postponed(copy);
    },
    loadsTyped: (type: string, data: unknown): unknown =>
      loads.call(serialiser, type, data instanceof Postponed ? dumps.call(serialiser, data.value) : data),
  });
}

/** Makes empty checkpointers, each of which gives back what LangGraph's own `MemorySaver` would. */
export function checkpointersOf(langgraph: Exports): () => object {
  const MemorySaver = classIn<{ serde: Serialiser }>({ exports: langgraph }, "MemorySaver");
  const serialiser = postponing(new MemorySaver().serde);
  return () => new MemorySaver(serialiser);
}
