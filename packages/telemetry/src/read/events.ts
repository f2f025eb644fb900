// Turns the bytes of a capture into events. The source is told from each record, so a file may mix them.
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import {
  Decoder,
  InputError,
  type KernelEvent,
  LineSplitter,
  parseRecord,
  type RecordResult,
  readProblem,
  ValueSplitter,
} from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { type ParsedEvent, unreadable } from "../core/fields.ts";
import { toDateTime } from "../core/time.ts";
import { AuditAssembler } from "../sources/audit-records.ts";
import { parseAuditGroup } from "../sources/auditd.ts";
import { falco } from "../sources/falco.ts";
import { inspektorGadget } from "../sources/inspektor-gadget.ts";
import { kubearmor } from "../sources/kubearmor.ts";
import { noticeInLine, noticeInRecord } from "../sources/notices.ts";
import { tetragon } from "../sources/tetragon.ts";
import { tracee } from "../sources/tracee.ts";

const SOURCES = [falco, kubearmor, tracee, tetragon, inspektorGadget];
/** A JSON array, or objects that span lines, as `jq` prints them. */
const SPANS_LINES = /^\s*(\[\s*[{\]]|\{[ \t]*\n)/;
const HEAD_LENGTH = 64;
/** `ausearch` puts these lines between events. */
const SEPARATOR = /^(----|time->.*)$/;
const UNKNOWN =
  "is not an event of Tetragon, Falco, Tracee, auditd, KubeArmor or Inspektor Gadget. Capture JSON, or a raw audit log.";
const NO_TIME = "has no date and time that can be read. Have the tool print absolute times.";

function fromJson(value: unknown, json: string): ParsedEvent {
  if (!isObject(value)) return unreadable(UNKNOWN);
  const source = SOURCES.find(({ recognises }) => recognises(value));
  if (!source) return noticeInRecord(value) ?? unreadable(UNKNOWN);
  return Object.assign(source.parse(value, json), { source: source.name });
}

function fromText(text: string): ParsedEvent {
  const isInterpreted = /^(node=\S+ )?type=\w+ msg=audit\(\d+[/-]/.test(text);
  return (
    noticeInLine(text) ?? unreadable(isInterpreted ? "is the output of `ausearch -i`. Use `ausearch --raw`." : UNKNOWN)
  );
}

/** Gives every event the same keys in the same order. */
function finish(parsed: ParsedEvent, file: string, line: number): KernelEvent {
  const needsTime = parsed.kind !== "lost" && parsed.kind !== "unreadable" && parsed.call !== "notice";
  const event = needsTime && parsed.time_ns === undefined ? { ...parsed, ...unreadable(NO_TIME) } : parsed;
  const { source, kind, call, time_ns, process, child, path, from, argv, peer, error, alert } = event;
  const { named, may_write, local, protocol, pod_uid, container, namespace, pod, on_host, node, loss, message } = event;
  const time = time_ns && toDateTime(time_ns);
  return {
    version: 1,
    source,
    kind,
    call,
    time_ns,
    time,
    process,
    child,
    path,
    from,
    named,
    may_write,
    argv,
    peer,
    local,
    protocol,
    error,
    alert,
    pod_uid,
    container,
    namespace,
    pod,
    on_host,
    node,
    loss,
    message,
    at: { file, line },
  };
}

function parseLine(text: string, line: number): RecordResult {
  return text.startsWith("{") ? parseRecord(text, line) : { ok: true, line, value: undefined, text };
}

/** Yields a batch for each chunk. A record that cannot be read becomes an `unreadable` event. */
export async function* parseEvents(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  file: string,
): AsyncGenerator<KernelEvent[]> {
  const events: KernelEvent[] = [];
  const audit = new AuditAssembler((group) => events.push(finish(parseAuditGroup(group), file, group.line)));
  const decoder = new Decoder();
  let splitter: LineSplitter | ValueSplitter | undefined;
  let text = "";
  const take = (record: RecordResult): ParsedEvent | undefined => {
    if (!record.ok) return unreadable(record.message);
    if (record.value !== undefined) return fromJson(record.value, record.text);
    const isTaken = audit.add(record.text, record.line) || SEPARATOR.test(record.text);
    return isTaken ? undefined : fromText(record.text);
  };
  const read = (chunk: Uint8Array, last: boolean): KernelEvent[] => {
    text += decoder.push(chunk, last);
    if (!splitter && !last && text.length < HEAD_LENGTH) return [];
    splitter ??= SPANS_LINES.test(text) ? new ValueSplitter() : new LineSplitter(parseLine);
    for (const record of splitter.push(text, last)) {
      const parsed = take(record);
      if (parsed) events.push(finish(parsed, file, record.line));
    }
    text = "";
    if (last) audit.end();
    return events.splice(0);
  };
  for await (const chunk of chunks) yield read(chunk, false);
  yield read(new Uint8Array(), true);
}

/** Reads the files one after another. `-` is standard input. */
export async function* readEvents(files: string[], cwd: string): AsyncGenerator<KernelEvent[]> {
  for (const file of files) {
    try {
      yield* parseEvents(file === "-" ? process.stdin : createReadStream(resolve(cwd, file)), file);
    } catch (error) {
      throw new InputError([readProblem(file, error)]);
    }
  }
}
