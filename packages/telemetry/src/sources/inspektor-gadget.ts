// An event does not name its gadget, so that is told from its fields. Image-based gadgets have the process under
// `proc`, and the older built-in ones at the top.

import { kindOfCall, protocolOf } from "../core/calls.ts";
import {
  containerId,
  errorNamed,
  errorOf,
  type Fields,
  fields,
  integer,
  type JsonSource,
  natural,
  type ParsedEvent,
  peerOf,
  resolvePath,
  startedAs,
  strings,
  text,
} from "../core/fields.ts";
import { timeAt } from "../core/time.ts";
import { noticeOf } from "./notices.ts";

/** Image-based gadgets join a program's arguments with a no-break space. Their first releases used a plain one. */
function argvOf(args: unknown): string[] | undefined {
  const line = text(args);
  return line === undefined ? strings(args) : line.split(line.includes("\u00a0") ? "\u00a0" : " ");
}

function connectionOf(record: Fields): ParsedEvent {
  const { addr, port, proto } = fields(record.dst);
  const peer = peerOf(addr ?? record.daddr, port ?? record.dport);
  if ("qr" in record) return { kind: record.qr === "Q" ? "connect" : "other", call: "dns", peer };
  // The built-in tcpconnect gadget has no operation, and its `type` says only that the event is no warning.
  const operation = text(record.operation) ?? (record.type === "normal" ? undefined : text(record.type)) ?? "connect";
  const kind = kindOfCall(operation);
  const own = fields(record.src);
  const local = kind === "accept" ? peerOf(own.addr ?? record.saddr, own.port ?? record.sport) : undefined;
  return { kind, call: operation, peer, local, protocol: protocolOf(proto) ?? "tcp" };
}

function operationOf(record: Fields): ParsedEvent {
  if ("args" in record) {
    const argv = argvOf(record.args);
    const named = resolvePath(argv?.[0]?.includes("/") ? argv[0] : undefined, text(record.cwd)) ?? argv?.[0];
    const hasFailed = errorIn(record) !== undefined;
    return {
      kind: "exec",
      call: "execve",
      path: hasFailed ? named : (text(record.file) ?? text(record.exepath) ?? named),
      named: hasFailed
        ? undefined
        : startedAs(text(fields(record.proc).comm ?? record.comm), argv?.[0], text(record.cwd)),
      argv,
    };
  }
  if ("dst" in record || "daddr" in record) return connectionOf(record);
  if ("fname" in record || "path" in record) {
    const path = text(record.fpath) ?? text(record.fullPath) ?? text(record.fname) ?? text(record.path);
    return {
      kind: kindOfCall("open", { flags: record.flags_raw ?? record.flagsRaw ?? record.flags }),
      call: "open",
      path,
    };
  }
  const mount = text(record.op ?? record.operation)?.toLowerCase();
  if (mount === "mount" || mount === "umount")
    return { kind: "privilege", call: mount, path: text(record.dest ?? record.target) };
  const call = text(record.syscall)?.replace(/^SYS_/, "").toLowerCase();
  // The capabilities gadget names the call that asked for one, but not its file or its peer.
  return {
    kind: call !== undefined && kindOfCall(call, { ids: [undefined] }) === "privilege" ? "privilege" : "other",
    call,
  };
}

function errorIn(record: Fields): string | undefined {
  if (typeof record.error === "string") return errorNamed(record.error);
  const number = natural(record.error_raw ?? record.err);
  return errorOf(number ? -number : integer(record.ret));
}

export const inspektorGadget: JsonSource = {
  name: "inspektor-gadget",
  recognises: (record) =>
    "comm" in fields(record.proc) ||
    "mountnsid" in record ||
    "mntns_id" in record ||
    "runtime" in record ||
    "k8s" in record ||
    (typeof record.message === "string" && /^(warn|err|info|debug|ready)$/.test(text(record.type) ?? "")),
  parse(record, json) {
    const time_ns = timeAt(record, "timestamp", json) ?? timeAt(record, "timestamp_raw", json);
    if (typeof record.message === "string" && record.type !== "normal")
      return { ...noticeOf(record.message, record.type === "err"), time_ns };
    const process = "proc" in record ? fields(record.proc) : record;
    const k8s = fields(record.k8s);
    return Object.assign(operationOf(record), {
      time_ns,
      process: {
        pid: natural(process.pid),
        ppid: natural(fields(process.parent).pid ?? process.ppid),
        uid: natural(fields(process.creds).uid ?? process.uid),
        program: text(record.exepath),
        name: text(process.comm),
        cwd: text(record.cwd),
      },
      error: errorIn(record),
      pod_uid: text(k8s.podUID),
      container: containerId(fields(record.runtime).containerId),
      namespace: text(k8s.namespace ?? record.namespace),
      pod: text(k8s.podName ?? record.pod),
      node: text(k8s.node ?? record.node),
    });
  },
};
