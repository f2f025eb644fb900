// Tracee's events are flat up to 0.24, and nested after it. Both list a call's arguments by name.
import { hasOldPath, kindOfCall, mayWrite, protocolOf, SETS_ID, SHOWS_OWN_ADDRESS } from "../core/calls.ts";
import {
  containerId,
  errorOf,
  type Fields,
  fields,
  integer,
  type JsonSource,
  list,
  natural,
  naturals,
  type ParsedEvent,
  peerOf,
  peerOfSockaddr,
  resolvePath,
  strings,
  text,
} from "../core/fields.ts";
import { timeAt } from "../core/time.ts";

const PATH_KEYS = [
  "pathname",
  "file_path",
  "new_path",
  "newpath",
  "linkpath",
  "path",
  "filename",
  "file_name",
  "target",
];
const SOCKET_TYPES = [undefined, "SOCK_STREAM", "SOCK_DGRAM"];
const SEVERITIES = ["INFO", "LOW", "MEDIUM", "HIGH", "CRITICAL"];
const LEAST_FAILING_SEVERITY = 2;

/** An argument is `{name, value}`, or has its value under the name of its type. */
function argumentsOf(items: unknown): Fields {
  const found: Fields = Object.create(null);
  for (const item of list(items).map(fields)) {
    const value = item[Object.keys(item).find((key) => key !== "name" && key !== "type") ?? "value"];
    if (typeof item.name === "string") found[item.name] = fields(value).value ?? value;
  }
  return found;
}

function peerIn(args: Fields): ParsedEvent["peer"] {
  const packet = fields(args.metadata);
  return (
    peerOfSockaddr(fields(args.remote_addr ?? args.addr ?? args.dest_addr)) ??
    peerOf(args.dst ?? args.dst_ip ?? packet.dst_ip, args.dst_port ?? packet.dst_port)
  );
}

function operationOf(call: string, args: Fields, result: unknown): ParsedEvent {
  const peer = peerIn(args);
  const ids = SETS_ID.test(call)
    ? Object.keys(args).flatMap((key) => (key.endsWith("id") ? [integer(args[key])] : []))
    : [];
  const family = fields(args.remote_addr ?? args.addr).sa_family;
  const flags = args.flags ?? fields(args.how).flags;
  let kind = kindOfCall(call, {
    flags,
    ids,
    hasPeer: peer !== undefined,
    family,
  });
  // A packet may be going either way. Only the first of a handshake shows who began the connection.
  const tcp = fields(args.proto_tcp);
  if (call === "net_packet_tcp" && tcp.SYN === 1 && !tcp.ACK && fields(args.metadata).direction === 2) kind = "connect";
  // This event is also sent when one thread ends.
  if (call === "sched_process_exit" && args.process_group_exit !== true) kind = "other";
  const path = PATH_KEYS.map((key) => text(args[key])).find(Boolean);
  const isOwn = SHOWS_OWN_ADDRESS.test(call);
  return {
    kind,
    call,
    child: kind === "fork" ? natural(args.child_process_pid ?? args.child_pid) : undefined,
    path: resolvePath(path, text(args.pwd)),
    from: hasOldPath(call) ? text(args.old_path ?? args.oldpath) : undefined,
    argv: strings(args.argv),
    named: kind === "exec" ? resolvePath(text(args.cmdpath), text(args.pwd)) : undefined,
    may_write: mayWrite(call, flags),
    peer: isOwn ? undefined : peer,
    local:
      isOwn || kind === "accept" ? (peerOfSockaddr(fields(args.local_addr)) ?? (isOwn ? peer : undefined)) : undefined,
    protocol: kind === "connect" ? protocolOf(call, args.type, SOCKET_TYPES[integer(args.type) ?? 0]) : undefined,
    error: errorOf(integer(result ?? args.returnValue)),
  };
}

function alertOf(rule: string, severity: unknown): ParsedEvent["alert"] {
  const level = integer(severity) ?? SEVERITIES.indexOf(text(severity) ?? "INFO");
  return { rule, fails: level >= LEAST_FAILING_SEVERITY };
}

function parseFlat(record: Fields, json: string): ParsedEvent {
  const name = record.eventName as string;
  const pod = fields(record.kubernetes);
  const signature = fields(fields(record.metadata).Properties);
  const args = argumentsOf(record.args);
  return Object.assign(operationOf(name, args, record.returnValue), {
    time_ns: timeAt(record, "timestamp", json),
    process: {
      pid: natural(record.hostProcessId),
      ppid: natural(record.hostParentProcessId),
      uid: natural(record.userId),
      program: text(fields(record.executable).path),
      name: text(record.processName),
      cwd: text(args.pwd),
    },
    alert: "Severity" in signature ? alertOf(text(signature.signatureName) ?? name, signature.Severity) : undefined,
    pod_uid: text(pod.podUID) ?? text(record.podUID),
    container: containerId(fields(record.container).id) ?? containerId(record.containerId),
    namespace: text(pod.podNamespace) ?? text(record.podNamespace),
    pod: text(pod.podName) ?? text(record.podName),
  });
}

function parseNested(record: Fields, json: string): ParsedEvent {
  const name = record.name as string;
  const workload = fields(record.workload);
  const [process, k8s, threat] = [fields(workload.process), fields(workload.k8s), fields(record.threat)];
  const [ppid, ...ancestors] = list(process.ancestors).map((ancestor) => natural(fields(ancestor).host_pid));
  const args = argumentsOf(record.data);
  return Object.assign(operationOf(name, args, undefined), {
    time_ns: timeAt(record, "timestamp", json),
    process: {
      pid: natural(process.host_pid),
      ppid,
      ancestors: naturals(ancestors),
      uid: natural(fields(process.real_user).id),
      program: text(fields(process.executable).path),
      name: text(fields(process.thread).name),
      cwd: text(args.pwd),
    },
    alert: record.threat ? alertOf(text(threat.name) ?? name, threat.severity) : undefined,
    pod_uid: text(fields(k8s.pod).uid),
    container: containerId(fields(workload.container).id),
    namespace: text(fields(k8s.namespace).name),
    pod: text(fields(k8s.pod).name),
  });
}

// A flat event's `hostName` is that of its container, so it does not name a node.
export const tracee: JsonSource = {
  name: "tracee",
  recognises: (record) =>
    typeof record.eventName === "string" ||
    (typeof record.name === "string" &&
      "timestamp" in record &&
      ("workload" in record || "id" in record) &&
      !("runtime" in record || "k8s" in record)),
  parse: (record, json) => (typeof record.eventName === "string" ? parseFlat : parseNested)(record, json),
};
