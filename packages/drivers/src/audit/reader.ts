// Turns strace's lines into the events of a trace.
import type { SyscallEvent } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import type { AuditReport, TracedCall } from "@trust-boundary/session";
import type { AuditOptions } from "../core/types.ts";
import { FILE_CALLS, FileCalls } from "./files.ts";
import { type Call, type Line, LineParser, textsOf } from "./lines.ts";
import { asksForPrivilege, PRIVILEGE_CALLS } from "./privileges.ts";
import { SOCKET_CALLS, SocketCalls } from "./sockets.ts";
import { STARTS_TASK, type Task, TaskTable } from "./tasks.ts";

export interface ReaderOptions extends Pick<AuditOptions, "names"> {
  /** Whether this is the program under test. All that comes before it is the sandbox being set up. */
  isEntry(argv: string[]): boolean;
  /** What that program is. In a jail it is a command, and no agent. */
  entryRole: "agent" | "program";
}

type Details = Omit<SyscallEvent, "type" | "source" | "call">;

const EXECS = ["execve", "execveat"];
export const TRACED_CALLS = [
  ...new Set([...EXECS, ...STARTS_TASK, ...FILE_CALLS, ...SOCKET_CALLS, ...PRIVILEGE_CALLS, "epoll_create1"]),
];
const FILE_CALL_SET = new Set(FILE_CALLS);
const MAX_DISTINCT_CALLS = 200_000;
const MAX_ARGUMENTS = 32;
const MAX_PATH_LENGTH = 1000;

export class TraceReader {
  readonly tasks = new TaskTable();
  readonly #options: ReaderOptions;
  readonly #parser = new LineParser();
  readonly #files = new FileCalls();
  readonly #sockets = new SocketCalls<Task>();
  /** The lines of tasks whose parents are not known yet. */
  readonly #held = new Map<number, Line[]>();
  readonly #seen = new Set<string>();
  #calls: TracedCall[] = [];
  #hasStarted = false;
  #unreadable = 0;

  constructor(options: ReaderOptions) {
    this.#options = options;
  }

  read(text: string): void {
    const line = this.#parser.parse(text);
    if (line) this.#dispatch(line);
  }

  /** The calls since the last time. One that repeats another of this stretch is left out. */
  take(): TracedCall[] {
    const calls = this.#calls;
    this.#calls = [];
    return calls;
  }

  /** Ends a stretch of the trace, such as one run of the agent. With `isLast`, no call will return any more. */
  endStretch(isLast: boolean): AuditReport {
    if (isLast) for (const call of this.#parser.takeUnfinished()) this.#dispatch({ kind: "call", call });
    for (const id of this.#held.keys()) this.#release(this.tasks.adopt(id).id);
    for (const [peer, task] of this.#sockets.takeUndecided())
      this.#add(task, "connect", { action: "connect", ...peer });
    const gaps = [
      !this.#hasStarted && { reason: "not_traced", message: "strace did not see the program start." },
      this.#unreadable > 0 && {
        reason: "kernel_events_unreadable",
        message: `${this.#unreadable} of strace's lines could not be read. Please report this, with strace's version.`,
      },
      this.#seen.size >= MAX_DISTINCT_CALLS && {
        reason: "too_many_syscalls",
        message: `More than ${MAX_DISTINCT_CALLS} different system calls were made, and the rest were not read.`,
      },
    ].flatMap((gap) => gap || []);
    this.#seen.clear();
    this.#unreadable = 0;
    for (const task of this.tasks.live.values()) task.origin = undefined;
    return { calls: this.take(), gaps };
  }

  #dispatch(line: Line): void {
    if (line.kind === "unreadable") {
      this.#unreadable++;
      return;
    }
    const id = line.kind === "exit" ? line.task : line.call.task;
    const task = this.#held.has(id) ? undefined : this.tasks.find(id);
    if (!task)
      this.#held
        .set(id, this.#held.get(id) ?? [])
        .get(id)
        ?.push(line);
    else if (line.kind === "exit") this.tasks.end(id);
    else if (line.kind === "call") this.#handle(task, line.call);
    else if (STARTS_TASK.has(line.call.name)) this.tasks.beginStart(line.call);
  }

  #release(id: number): void {
    const lines = this.#held.get(id) ?? [];
    this.#held.delete(id);
    for (const line of lines) this.#dispatch(line);
  }

  #handle(task: Task, call: Call): void {
    const { name, error, child } = call;
    const { process } = task;
    const add = (details: Details): void => this.#add(task, name, { error, ...details });
    if (asksForPrivilege(call)) add({ action: "privilege" });
    if (FILE_CALL_SET.has(name)) this.#files.actionsOf(process, call).forEach(add);
    else if (EXECS.includes(name)) this.#handleExec(task, call);
    else if (name === "epoll_create1") task.hasLoop = true;
    else if (SOCKET_CALLS.includes(name)) {
      // A socket that does not block reports this whether or not anything listens.
      const failure = error === "EINPROGRESS" ? undefined : error;
      for (const peer of this.#sockets.peersOf(call, process.cwd, task))
        add({ action: "connect", ...peer, error: failure });
    } else if (STARTS_TASK.has(name)) {
      this.tasks.endStart(call);
      if (child !== undefined) this.#release(child);
    }
  }

  #handleExec(task: Task, call: Call): void {
    const { process } = task;
    const [given = ""] = this.#files.pathsOf(process, { tokens: call.tokens.slice(0, call.name === "execve" ? 1 : 2) });
    const path = this.#files.resolve(process, given);
    const argv = textsOf(call).slice(1);
    this.#add(task, call.name, { action: "exec", path, argv: argv.slice(0, MAX_ARGUMENTS), error: call.error });
    if (call.error !== undefined) return;
    process.program = path;
    if (process.role !== "harness" || !this.#options.isEntry(argv)) return;
    process.role = this.#options.entryRole;
    this.#hasStarted = true;
  }

  #shorten(path: string): string {
    const [folder = "", name = ""] = this.#options.names.find(([each]) => `${path}/`.startsWith(`${each}/`)) ?? [];
    return clip(`${name}${path.slice(folder.length)}`, MAX_PATH_LENGTH);
  }

  #add({ id, process, isThread, hasLoop, origin }: Task, call: string, details: Details): void {
    if (process.role === "harness" || this.#seen.size >= MAX_DISTINCT_CALLS) return;
    const by = process.role === "program" ? "program" : isThread && hasLoop ? "thread" : "agent";
    const { action, path, argv, host, port, error } = details;
    // Which git command missed the repository matters, so one miss does not stand for the next.
    const task = error === "ENOENT" && path?.endsWith("/.git") ? id : undefined;
    const key = JSON.stringify([task, action, path ?? host ?? call, port, argv, error, by, process.program]);
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    this.#calls.push({
      type: "syscall",
      source: "strace",
      call,
      ...details,
      path: path && this.#shorten(path),
      by,
      program: by === "program" && process.program ? this.#shorten(process.program) : undefined,
      // Node's pool of threads is started once, and then works for every tool.
      origin: by === "agent" ? undefined : origin,
    });
  }
}
