// Falco writes alerts, each with only the fields that its rule prints.
import { hasOldPath, kindOfCall, protocolOf, TAKES_FOLDER } from "../core/calls.ts";
import {
  containerId,
  errorNamed,
  type Fields,
  fields,
  type JsonSource,
  natural,
  naturals,
  type ParsedEvent,
  peerOf,
  resolvePath,
  startedAs,
  text,
  words,
} from "../core/fields.ts";
import { timeAt } from "../core/time.ts";

const ANCESTORS = [2, 3, 4, 5, 6, 7].map((depth) => `proc.apid[${depth}]`);

/** `fd.name` gives a connection as `client:port->server:port`, and a Unix socket as `a->b path`. */
function peerIn(output: Fields, isAccepted: boolean): ParsedEvent["peer"] {
  const name = text(output["fd.name"]) ?? "";
  const socketPath = /^[\da-f]+->[\da-f]+ (.+)$/.exec(name)?.[1];
  const ends = name.startsWith("/") || !name.includes("->") ? [] : name.split("->");
  const [, host, port] = /^\[?([\da-f:.]+)\]?:(\d+)$/i.exec(ends[isAccepted ? 0 : 1] ?? "") ?? [];
  const [ip, at] = isAccepted ? ["fd.cip", "fd.cport"] : ["fd.sip", "fd.sport"];
  return peerOf(socketPath ?? host, port) ?? peerOf(output[ip] ?? output["fd.rip"], output[at] ?? output["fd.rport"]);
}

function operationOf(output: Fields): ParsedEvent {
  const call = text(output["evt.type"]);
  const peer = peerIn(output, call?.startsWith("accept") ?? false);
  const flags = output["evt.is_open_write"] === true ? "O_WRONLY" : output["evt.arg.flags"];
  const ids = naturals([output["evt.rawarg.uid"], output["evt.rawarg.gid"]]);
  const kind =
    call === undefined ? (peer ? "connect" : "other") : kindOfCall(call, { flags, ids, hasPeer: peer !== undefined });
  if (kind === "exec")
    return {
      kind,
      call,
      path: text(output["proc.exepath"]) ?? text(output["proc.name"]),
      named: startedAs(
        text(output["proc.name"]) ?? words(output["proc.cmdline"])?.[0],
        text(output["proc.exe"]),
        text(output["proc.cwd"]),
      ),
      argv: words(output["proc.cmdline"]),
    };
  const name = text(output["fs.path.target"]) ?? text(output["fs.path.name"]) ?? text(output["fd.name"]);
  return {
    kind,
    call,
    path: peer ? undefined : resolvePath(name, TAKES_FOLDER.test(call ?? "") ? undefined : text(output["proc.cwd"])),
    from: hasOldPath(call ?? "") ? text(output["fs.path.source"]) : undefined,
    argv: words(output["proc.cmdline"]),
    peer,
    protocol: protocolOf(output["fd.l4proto"]),
  };
}

export const falco: JsonSource = {
  name: "falco",
  recognises: (record) => typeof record.rule === "string" && "priority" in record,
  parse(record, json) {
    const rule = record.rule as string;
    const output = fields(record.output_fields);
    const head = { time_ns: timeAt(record, "time") ?? timeAt(output, "evt.time", json), node: text(record.hostname) };
    if (/^Falco internal: .*drop/.test(rule))
      // Falco limits how often it says this, by default to twice a minute.
      return { kind: "lost", call: rule, loss: { count: natural(output.n_drops), before_s: 1, after_s: 30 }, ...head };
    if (rule.startsWith("Falco internal:"))
      return { kind: "other", call: rule, alert: { rule, fails: false }, ...head };
    return {
      ...operationOf(output),
      ...head,
      process: {
        pid: natural(output["proc.pid"]),
        ppid: natural(output["proc.ppid"]),
        ancestors: naturals(ANCESTORS.map((key) => output[key])),
        uid: natural(output["user.uid"]),
        program: text(output["proc.exepath"]),
        name: text(output["proc.name"]) ?? words(output["proc.cmdline"])?.[0],
        cwd: text(output["proc.cwd"]),
      },
      error: errorNamed(output["evt.res"]),
      alert: { rule, fails: !/^(info|debug)/i.test(text(record.priority) ?? "") },
      pod_uid: text(output["k8s.pod.uid"]) ?? text(output["k8smeta.pod.uid"]),
      container: containerId(output["container.full_id"]) ?? containerId(output["container.id"]),
      on_host: output["container.id"] === "host" || undefined,
      namespace: text(output["k8s.ns.name"]) ?? text(output["k8smeta.ns.name"]),
      pod: text(output["k8s.pod.name"]) ?? text(output["k8smeta.pod.name"]),
    };
  },
};
