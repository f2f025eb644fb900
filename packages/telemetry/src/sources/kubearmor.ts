// KubeArmor writes logs and alerts in one form. `Data` and a network `Resource` are lists of `key=value`.
import {
  AT_FDCWD,
  callName,
  kindOfCall,
  mayWrite,
  protocolOf,
  SHOWS_OWN_ADDRESS,
  TAKES_FOLDER,
} from "../core/calls.ts";
import {
  containerId,
  type Fields,
  integer,
  type JsonSource,
  natural,
  naturals,
  type ParsedEvent,
  peerOf,
  peerOfSockaddr,
  resolvePath,
  text,
  words,
} from "../core/fields.ts";
import { fromSeconds, timeAt } from "../core/time.ts";

const ERRORS = new Map([
  ["Permission denied", "EACCES"],
  ["Operation not permitted", "EPERM"],
  ["No such file or directory", "ENOENT"],
  ["Read-only file system", "EROFS"],
  ["Connection refused", "ECONNREFUSED"],
  ["Passed", undefined],
  ["Operation now in progress", undefined],
]);
const DEFAULT_THROTTLE_SECONDS = 30;

function pairsIn(value: unknown): Fields {
  return Object.fromEntries(
    (text(value) ?? "").split(" ").map((pair) => [pair.split("=", 1)[0], pair.slice(pair.indexOf("=") + 1)]),
  );
}

function operationOf(record: Fields): ParsedEvent {
  const operation = record.Operation as string;
  const data = pairsIn(record.Data);
  const call = callName(text(data.syscall ?? data.kprobe ?? data.lsm ?? data.kfunc) ?? operation);
  const cwd = text(record.Cwd);
  if (operation === "Network") {
    const resource = pairsIn(record.Resource);
    const peer =
      peerOfSockaddr(resource) ?? peerOf(resource.remoteip, resource.port) ?? peerOf(data.daddr, resource.sin_port);
    if (SHOWS_OWN_ADDRESS.test(call)) return { kind: "other", call, local: peer };
    const kind = kindOfCall(call, { hasPeer: peer !== undefined, family: resource.sa_family });
    return { kind, call, peer, protocol: protocolOf(call, resource.protocol) };
  }
  if (operation === "Process" && call !== "ptrace") {
    const argv = words(record.Resource);
    return { kind: "exec", call, path: resolvePath(argv?.[0], cwd), argv };
  }
  const kind = kindOfCall(call, { flags: data.flags, ids: naturals([data.userid]) });
  const isInCwd = !TAKES_FOLDER.test(call) || integer(data.fd) === AT_FDCWD;
  const path = operation === "File" ? resolvePath(text(record.Resource), isInCwd ? cwd : undefined) : text(data.target);
  return { kind, call, path, may_write: mayWrite(call, data.flags) };
}

export const kubearmor: JsonSource = {
  name: "kubearmor",
  recognises: (record) => typeof record.Operation === "string" && ("UpdatedTime" in record || "Timestamp" in record),
  parse(record) {
    const time_ns = timeAt(record, "UpdatedTime") ?? fromSeconds(natural(record.Timestamp));
    const head = { time_ns, node: text(record.HostName) };
    if (record.Operation === "AlertThreshold") {
      const after_s = natural(record.DroppingAlertsInterval) ?? DEFAULT_THROTTLE_SECONDS;
      return { kind: "lost", call: "AlertThreshold", loss: { before_s: 1, after_s }, ...head };
    }
    const result = text(record.Result) ?? "Passed";
    const isAlert = text(record.Type)?.startsWith("Matched") || text(record.PolicyName) !== undefined;
    const fails = text(record.Action)?.includes("Block") ?? false;
    return Object.assign(operationOf(record), head, {
      process: {
        pid: natural(record.HostPID),
        ppid: natural(record.HostPPID),
        uid: natural(record.UID ?? 0),
        program: text(record.ProcessName),
        cwd: text(record.Cwd),
      },
      error: ERRORS.has(result) ? ERRORS.get(result) : result,
      alert: isAlert ? { rule: text(record.PolicyName) ?? "DefaultPosture", fails } : undefined,
      container: containerId(record.ContainerID),
      namespace: text(record.NamespaceName),
      pod: text(record.PodName),
    });
  },
};
