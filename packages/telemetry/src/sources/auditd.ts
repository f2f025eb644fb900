// Makes one event from the records of one audit stamp.
import { SocketAddress } from "node:net";
import { AT_FDCWD, hasOldPath, kindOfCall, mayWrite, SETS_ID, SHOWS_OWN_ADDRESS, TAKES_FOLDER } from "../core/calls.ts";
import { errorOf, integer, natural, type ParsedEvent, peerOf, resolvePath, unreadable } from "../core/fields.ts";
import { type AuditGroup, type AuditRecord, bytesOf, rawField, textField } from "./audit-records.ts";
import { SOCKET_CALLS, SYSCALL_NAMES } from "./syscall-numbers.ts";

const [AF_UNIX, AF_INET, AF_INET6] = [1, 2, 10];
const O_CREAT = 0o100;
/** EINPROGRESS, ECONNREFUSED and ETIMEDOUT, which the connecting of a datagram socket never gives. */
const STREAM_RESULTS = new Set<number | undefined>([-115, -111, -110]);
const CLONE_THREAD = 0x10000;
const PARTS_OF_A_CALL = new Set(["PATH", "CWD", "EXECVE", "SOCKADDR", "OPENAT2"]);
/** The argument that holds a call's flags. */
const FLAGS_AT = new Map([
  ["open", "a1"],
  ["openat", "a2"],
  ["open_by_handle_at", "a2"],
  ["clone", "a0"],
]);

/** The low 32 bits of an argument, which the record gives in hex. */
function argument(call: AuditRecord, key: string): number {
  return Number.parseInt(rawField(call, key)?.slice(-8) ?? "", 16) | 0;
}

function nameOf(call: AuditRecord): string | undefined {
  const number = rawField(call, "syscall");
  const table = SYSCALL_NAMES.get(rawField(call, "arch") ?? "");
  const resolved = rawField(call, "SYSCALL")?.replace(/^socketcall\((\w+)\)$/, "$1");
  const name = table?.get(number ?? "") ?? resolved ?? (table && `syscall ${number}`);
  return name === "socketcall" ? (SOCKET_CALLS.get(rawField(call, "a0") ?? "") ?? name) : name;
}

/** Returns null for an address that is no peer, such as the kernel's own. */
function peerIn(record: AuditRecord | undefined): ParsedEvent["peer"] | null {
  const bytes = bytesOf(record && rawField(record, "saddr"));
  if (!bytes || bytes.length < 2) return undefined;
  const family = bytes.readUInt16LE(0);
  if (family === AF_INET)
    return bytes.length < 8 ? undefined : peerOf(bytes.subarray(4, 8).join("."), bytes.readUInt16BE(2));
  if (family === AF_UNIX) return peerOf(bytes.toString("utf8", 2).replace(/^\0/, "@").split("\0", 1)[0]);
  if (family !== AF_INET6) return null;
  if (bytes.length < 24) return undefined;
  const address = bytes.toString("hex", 8, 24).replace(/.{4}(?!$)/g, "$&:");
  return peerOf(new SocketAddress({ address, family: "ipv6" }).address, bytes.readUInt16BE(2));
}

/** A long argument comes in numbered parts, which may be spread over several records. */
function argvIn(records: AuditRecord[]): string[] | undefined {
  const parts = new Map<string, Buffer[]>();
  for (const { body } of records.filter(({ type }) => type === "EXECVE")) {
    for (const [, index = "", raw] of body.matchAll(/ a(\d+)(?:\[\d+\])?=(\S*)/g)) {
      if (!parts.has(index)) parts.set(index, []);
      parts.get(index)?.push(bytesOf(raw) ?? Buffer.of());
    }
  }
  return parts.size > 0 ? [...parts.values()].map((pieces) => Buffer.concat(pieces).toString()) : undefined;
}

function typeOf(item: AuditRecord): string | undefined {
  return rawField(item, "nametype") ?? rawField(item, "objtype");
}

/** A relative name is under the working folder, unless the call gave the descriptor of another. */
function pathsIn(
  records: AuditRecord[],
  call: AuditRecord,
  name: string,
  cwd?: string,
): Pick<ParsedEvent, "path" | "from"> {
  const all = records
    .filter(({ type }) => type === "PATH")
    .sort((a, b) => Number(rawField(a, "item")) - Number(rawField(b, "item")));
  const named = all.filter((item) => textField(item, "name") !== undefined);
  const children = named.filter((item) => typeOf(item) !== "PARENT");
  // A call that failed before it reached the file has only the parent's record, which then holds the whole name.
  const items = children.length > 0 || rawField(call, "success") !== "no" ? children : named;
  const resolve = (item: AuditRecord | undefined, descriptor: string): string | undefined => {
    const isInCwd = !TAKES_FOLDER.test(name) || argument(call, descriptor) === AT_FDCWD;
    return resolvePath(textField(item, "name"), isInCwd ? cwd : undefined);
  };
  if (!/^(rename|link|symlink)/.test(name)) return { path: resolve(items[0], "a0") };
  const path = resolve(items.at(-1), name === "symlinkat" ? "a1" : "a2");
  return { path, from: hasOldPath(name) && items.length > 1 ? resolve(items[0], "a0") : undefined };
}

function flagsOf(call: AuditRecord, name: string, records: AuditRecord[]): number | undefined {
  const how = records.find(({ type }) => type === "OPENAT2");
  if (how) return Number.parseInt(rawField(how, "oflag") ?? "", 8);
  // Before Linux 5.16 there is no such record, and only the paths show that a file was to be made.
  if (name === "openat2" && records.some((item) => /^(CREATE|PARENT)$/.test(typeOf(item) ?? ""))) return O_CREAT;
  const key = FLAGS_AT.get(name);
  return key === undefined ? undefined : argument(call, key);
}

function callOf(records: AuditRecord[], call: AuditRecord): ParsedEvent {
  const find = (wanted: string): AuditRecord | undefined => records.find(({ type }) => type === wanted);
  const name = nameOf(call);
  if (rawField(call, "exe") === undefined) return unreadable("this SYSCALL record has no exe. It looks cut short.");
  if (name === undefined)
    return unreadable("its architecture's system calls are not known. Set log_format = ENRICHED in auditd.conf.");
  const cwd = textField(find("CWD"), "cwd");
  const peer = peerIn(find("SOCKADDR"));
  const flags = flagsOf(call, name, records);
  const idCount = name.includes("res") ? 3 : name.includes("re") ? 2 : 1;
  const ids = SETS_ID.test(name) ? ["a0", "a1", "a2"].slice(0, idCount).map((key) => argument(call, key)) : [];
  const isThread = name === "clone" && ((flags ?? 0) & CLONE_THREAD) !== 0;
  const kind = peer === null || isThread ? "other" : kindOfCall(name, { flags, ids, hasPeer: peer !== undefined });
  const result = integer(rawField(call, "exit"));
  const { path, from } = pathsIn(records, call, name, cwd);
  const program = textField(call, "exe");
  const address =
    peer?.port === undefined && peer?.host && !peer.host.startsWith("@")
      ? peerOf(resolvePath(peer.host, cwd))
      : (peer ?? undefined);
  return {
    kind,
    call: name,
    process: {
      pid: natural(rawField(call, "pid")),
      ppid: natural(rawField(call, "ppid")),
      uid: natural(rawField(call, "uid")),
      program,
      name: textField(call, "comm"),
      cwd,
    },
    child: kind === "fork" ? natural(result) : undefined,
    path: peer ? undefined : (path ?? (kind === "exec" && result === 0 ? program : undefined)),
    from,
    argv: argvIn(records),
    may_write: mayWrite(name, flags),
    [SHOWS_OWN_ADDRESS.test(name) ? "local" : "peer"]: address,
    protocol: kind === "connect" && STREAM_RESULTS.has(result) ? "tcp" : undefined,
    error: errorOf(result),
  };
}

/** Whether the record says that auditing stopped, or that a rule was taken away. */
function stopsAuditing(record: AuditRecord): boolean {
  if (record.type === "CONFIG_CHANGE") return / op="?remove[_ ]rule| audit_enabled=0/.test(record.body);
  return record.type === "DAEMON_END" || record.type === "DAEMON_ABORT";
}

function eventOf(records: AuditRecord[]): ParsedEvent {
  const [first] = records as [AuditRecord];
  const isDamaged = ({ type, body }: AuditRecord): boolean =>
    body.includes("\0") ||
    ((type === "SYSCALL" || PARTS_OF_A_CALL.has(type)) && /="[^" ]*$/.test(body.slice(body.lastIndexOf(" "))));
  if (records.some(isDamaged))
    return unreadable("a record of this event is cut short, or holds bytes that are not text.");
  const stop = records.find(stopsAuditing);
  if (stop) return { kind: "lost", call: stop.type, loss: { before_s: 0, after_s: 0 } };
  const call = records.find(({ type }) => type === "SYSCALL");
  if (call) return callOf(records, call);
  if (records.some(({ type }) => PARTS_OF_A_CALL.has(type)))
    return unreadable("this event has no SYSCALL record. Part of the log is missing.");
  const process = {
    pid: natural(rawField(first, "pid")),
    uid: natural(rawField(first, "uid")),
    program: textField(first, "exe"),
  };
  return { kind: "other", call: first.type, process };
}

export function parseAuditGroup({ records, time_ns, node }: AuditGroup): ParsedEvent {
  return Object.assign(eventOf(records), { source: "auditd" as const, time_ns, node });
}
