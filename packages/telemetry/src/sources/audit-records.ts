// An audit event is several lines that share a stamp, and the lines of different events may be interleaved.
import { fromSeconds } from "../core/time.ts";

export interface AuditRecord {
  type: string;
  /** Its `key=value` pairs, each after a space. */
  body: string;
}

export interface AuditGroup {
  line: number;
  time_ns?: string;
  node?: string;
  records: AuditRecord[];
}

const HEAD = /^(?:node=(\S+) )?type=(\S+) msg=audit\((\d+)\.(\d+):(\d+)\): ?/;
/** A log need not mark the end of an event, so one is taken to be whole once this many later ones have begun. */
const MAX_OPEN = 1000;
const MAX_OPEN_LENGTH = 16 * 2 ** 20;

/** The value as it is written. An enriched log adds its resolved names in capitals, so no key is there twice. */
export function rawField({ body }: AuditRecord, key: string): string | undefined {
  const at = body.indexOf(` ${key}=`);
  if (at === -1) return undefined;
  const start = at + key.length + 2;
  const end = body.indexOf(" ", start);
  return body.slice(start, end === -1 ? undefined : end);
}

/** The kernel puts a text in quotes, or in hex if it holds a space, a quote or anything but ASCII. */
export function bytesOf(raw: string | undefined): Buffer | undefined {
  if (raw?.startsWith('"')) return Buffer.from(raw.slice(1, -1));
  return raw !== undefined && raw.length % 2 === 0 && /^[\dA-F]+$/i.test(raw) ? Buffer.from(raw, "hex") : undefined;
}

export function textField(record: AuditRecord | undefined, key: string): string | undefined {
  const raw = record && rawField(record, key);
  return raw?.startsWith('"') ? raw.slice(1, -1) : bytesOf(raw)?.toString();
}

export class AuditAssembler {
  readonly #open = new Map<string, AuditGroup>();
  readonly #onGroup: (group: AuditGroup) => void;
  #length = 0;

  constructor(onGroup: (group: AuditGroup) => void) {
    this.#onGroup = onGroup;
  }

  /** Returns false if the line is no audit record. */
  add(text: string, line: number): boolean {
    const [head, node, type = "", seconds, fraction, serial] = HEAD.exec(text) ?? [];
    if (head === undefined) return false;
    const key = `${node} ${seconds}.${fraction}:${serial}`;
    if (type === "EOE") {
      this.#close(key);
      return true;
    }
    const group = this.#open.get(key) ?? { line, time_ns: fromSeconds(seconds, fraction), node, records: [] };
    const body = ` ${text.slice(head.length).replace("\x1d", " ")}`;
    group.records.push({ type, body });
    this.#open.set(key, group);
    this.#length += body.length;
    if (this.#isFull()) this.#closeOldest();
    return true;
  }

  end(): void {
    for (const key of this.#open.keys()) this.#close(key);
  }

  #isFull(): boolean {
    return this.#open.size > 2 * MAX_OPEN || this.#length > MAX_OPEN_LENGTH;
  }

  #closeOldest(): void {
    for (const key of this.#open.keys()) {
      if (this.#open.size <= MAX_OPEN && !this.#isFull()) return;
      this.#close(key);
    }
  }

  #close(key: string): void {
    const group = this.#open.get(key);
    if (!group) return;
    this.#open.delete(key);
    for (const { body } of group.records) this.#length -= body.length;
    this.#onGroup(group);
  }
}
