// Tetragon writes protobuf as JSON, which leaves out a field that is zero or empty.
import { posix } from "node:path";
import {
  AT_FDCWD,
  callName,
  hasOldPath,
  kindOfCall,
  mayWrite,
  protocolOf,
  SETS_ID,
  SHOWS_OWN_ADDRESS,
  TAKES_FOLDER,
} from "../core/calls.ts";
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
  resolvePath,
  text,
  unreadable,
  words,
} from "../core/fields.ts";
import { timeAt } from "../core/time.ts";

const MAY_WRITE_OR_APPEND = 2 | 8;
const PROT_WRITE = 2;
const MAP_SHARED = 1;
const NOT_A_FILE = /^\/?((pipe|socket|anon_inode):[^/]*|\[\w+\])$/;
const ENFORCES = /SIGKILL|SIGNAL|OVERRIDE|NOTIFYENFORCER/;
/** The rate limit is counted by the minute. */
const RATE_LIMIT_SECONDS = 60;

function bodyKey(record: Fields): string | undefined {
  return Object.keys(record).find(
    (key) => (key.startsWith("process_") || key === "rate_limit_info") && fields(record[key]) === record[key],
  );
}

/** An exec id is base64 of `node:time:pid`. */
function pidOfExecId(id: unknown): number | undefined {
  return natural(
    Buffer.from(text(id) ?? "", "base64")
      .toString()
      .split(":")
      .at(-1),
  );
}

function subjectOf(body: Fields): Partial<ParsedEvent> {
  const [process, parent] = [fields(body.process), fields(body.parent)];
  const pod = fields(process.pod);
  const pid = natural(process.pid);
  // Tetragon's parent is the program before the last exec, which may be the same process.
  const line = [
    natural(parent.pid) ?? pidOfExecId(process.parent_exec_id),
    pidOfExecId(parent.parent_exec_id),
    ...list(body.ancestors).map((ancestor) => fields(ancestor).pid),
  ];
  const [ppid, ...ancestors] = [...new Set(naturals(line))].filter((each) => each !== pid);
  return {
    process: {
      pid,
      ppid,
      ancestors: naturals(ancestors),
      uid: natural(process.uid),
      program: text(process.binary),
      cwd: text(process.cwd),
    },
    pod_uid: text(pod.uid),
    container: containerId(fields(pod.container).id ?? process.docker),
    namespace: text(pod.namespace),
    pod: text(pod.name),
  };
}

/** Older releases leave out the first slash. */
function filesIn(args: Fields[]): string[] {
  return args.flatMap((arg) => {
    const path = text(fields(arg.file_arg ?? arg.path_arg ?? arg.linux_binprm_arg).path);
    return path === undefined || NOT_A_FILE.test(path) ? [] : posix.join("/", path);
  });
}

/** A system call's paths, each resolved unless the number before it is a folder's descriptor. */
function namesIn(args: Fields[], call: string, cwd?: string): string[] {
  return args.flatMap(({ string_arg }, at) => {
    const isInCwd = !TAKES_FOLDER.test(call) || integer(args[at - 1]?.int_arg) === AT_FDCWD;
    return resolvePath(text(string_arg), isInCwd ? cwd : undefined) ?? [];
  });
}

function peerIn(args: Fields[]): ParsedEvent["peer"] {
  const find = (key: string): Fields => fields(args.find((arg) => key in arg)?.[key]);
  const [address, socket] = [find("sockaddr_arg"), find("sock_arg")];
  const isInternet = !text(address.family) || /INET/.test(String(address.family));
  return (
    peerOf(find("sockaddrun_arg").path) ??
    peerOf(isInternet ? address.addr : undefined, address.port ?? 0) ??
    peerOf(socket.daddr, socket.dport)
  );
}

function flagsIn(args: Fields[]): unknown {
  const afterName = args[args.findIndex((arg) => "string_arg" in arg) + 1];
  return afterName?.int_arg ?? afterName?.uint_arg;
}

function kindOfHook(call: string, args: Fields[], hasFile: boolean, hasPeer: boolean): ParsedEvent["kind"] {
  const numbers = args.flatMap((arg) => integer(arg.int_arg ?? arg.uint_arg ?? arg.long_arg ?? arg.size_arg) ?? []);
  const [first = 0, second = 0] = numbers;
  if (/^(security_)?file_permission$/.test(call))
    return !hasFile ? "other" : first & MAY_WRITE_OR_APPEND ? "write" : "read";
  if (/^(security_)?mmap_file$/.test(call))
    return !hasFile ? "other" : first & PROT_WRITE && second & MAP_SHARED ? "write" : "read";
  const { family } = fields(args.find((arg) => "sockaddr_arg" in arg)?.sockaddr_arg);
  return kindOfCall(call, { flags: flagsIn(args), family, ids: SETS_ID.test(call) ? numbers : [], hasPeer });
}

function hookOf(body: Fields, key: string): ParsedEvent {
  const call = callName(text(body.function_name) ?? text(body.event) ?? key);
  const args = list(body.args).map(fields);
  const files = filesIn(args);
  const peer = peerIn(args);
  const kind = kindOfHook(call, args, files.length > 0, peer !== undefined);
  const isOnPath = ["read", "write", "exec", "privilege"].includes(kind);
  const paths = files.length > 0 || !isOnPath ? files : namesIn(args, call, text(fields(body.process).cwd));
  const socket = fields([...args, fields(body.return)].find((arg) => "sock_arg" in arg)?.sock_arg);
  const isOwn = SHOWS_OWN_ADDRESS.test(call);
  const own = call.endsWith("bind") ? peer : peerOf(socket.saddr, socket.sport ?? 0);
  const isEnforced = ENFORCES.test(text(body.action) ?? "");
  return {
    kind,
    call,
    path: /rename|link/.test(call) ? paths.at(-1) : paths[0],
    from: hasOldPath(call) && paths.length > 1 ? paths[0] : undefined,
    may_write: mayWrite(call, flagsIn(args)),
    peer: isOwn ? undefined : peer,
    local: isOwn || kind === "accept" ? own : undefined,
    protocol: protocolOf(call, socket.type, socket.protocol),
    error: errorOf(integer(fields(body.return).int_arg)),
    alert: isEnforced ? { rule: text(body.policy_name) ?? call, fails: true } : undefined,
  };
}

function operationOf(key: string, body: Fields): ParsedEvent {
  const process = fields(body.process);
  if (key === "rate_limit_info") {
    const count = natural(body.number_of_dropped_process_events);
    return { kind: "lost", call: key, loss: { count, before_s: RATE_LIMIT_SECONDS, after_s: 0 } };
  }
  if (key === "process_throttle") {
    const after_s = body.type === "THROTTLE_STOP" ? 0 : undefined;
    return { kind: "lost", call: key, loss: { before_s: 1, after_s, of: text(body.cgroup) ?? "" } };
  }
  if (key === "process_exit") return { kind: "exit", call: key };
  if (key === "process_exec") {
    const path = resolvePath(text(process.binary), text(process.cwd));
    // When it starts, Tetragon reports the processes that are running already.
    const isListed = text(process.flags)?.includes("procFS");
    return {
      kind: isListed ? "other" : "exec",
      call: isListed ? "procFS" : key,
      path,
      argv: path === undefined ? undefined : [path, ...(words(process.arguments) ?? [])],
    };
  }
  if (/^process_(kprobe|tracepoint|lsm|uprobe|usdt|loader)$/.test(key)) return hookOf(body, key);
  return unreadable(`Tetragon's ${key.slice(0, 80)} is a kind of event that this release does not know.`);
}

export const tetragon: JsonSource = {
  name: "tetragon",
  recognises: (record) => bodyKey(record) !== undefined,
  parse(record) {
    const key = bodyKey(record) as string;
    const body = fields(record[key]);
    const subject = "process" in body ? subjectOf(body) : undefined;
    return Object.assign(operationOf(key, body), subject, {
      time_ns: timeAt(record, "time"),
      node: text(record.node_name),
    });
  },
};
