// Runs a command under strace, which stays outside the sandbox so that the traced code cannot reach its log.
// strace holds a task until it has written that task's call. So all that the agent did before it sent a message is in
// the log when the message arrives, and reading the log then puts calls and messages in their true order.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, statfsSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inputError } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import type { AuditReport } from "@trust-boundary/session";
import { findSystemProgram } from "../sandbox/bubblewrap.ts";
import { type ReaderOptions, TRACED_CALLS, TraceReader } from "./reader.ts";

const INSTALL = "Install strace 5.9 or later, as with: apt-get install strace. It runs only on Linux.";
const STRACE_ARGS = [
  ...["-f", "-q", "-y", "-s", "300", "--seccomp-bpf", "--pidns-translation"],
  // strace does not say that a task has ended if that was by a signal which it leaves out. These two end none.
  ...["-e", "signal=!SIGCHLD,SIGURG"],
  // With `?`, a call that this processor does not have is no error.
  ...["-e", `trace=${[...TRACED_CALLS, "io_uring_setup"].map((name) => `?${name}`).join(",")}`],
  // io_uring opens files and sockets with no call to trace. Programs do without it, as they do on an older kernel.
  ...["-e", "inject=io_uring_setup:error=ENOSYS"],
];
const MIN_FREE_BYTES = 2 ** 20;
const chunk = Buffer.alloc(2 ** 20);

export class Tracer {
  readonly reader: TraceReader;
  #log: number | undefined;
  #lastLine = "";

  constructor(options: ReaderOptions) {
    this.reader = new TraceReader(options);
    // The file has no name, so it is gone however this process ends.
    const file = join(tmpdir(), `trust-boundary-audit-${randomUUID()}`);
    this.#log = openSync(file, "wx+", 0o600);
    unlinkSync(file);
  }

  /** The command line that runs `argv` under this tracer. */
  command(argv: string[]): string[] {
    const strace = findSystemProgram("strace");
    if (strace === undefined) throw inputError("--audit", `needs strace, which is not on the PATH. ${INSTALL}`);
    return [strace, ...STRACE_ARGS, "-o", `/proc/${process.pid}/fd/${this.#log}`, "--", ...argv];
  }

  /** Reads what strace has written since the last time, and returns whether there was any. */
  drain(): boolean {
    let hasRead = false;
    for (let size = chunk.length; this.#log !== undefined && size === chunk.length; ) {
      size = readSync(this.#log, chunk);
      hasRead ||= size > 0;
      const lines = (this.#lastLine + chunk.toString("latin1", 0, size)).split("\n");
      this.#lastLine = lines.pop() ?? "";
      for (const line of lines) this.reader.read(line);
    }
    return hasRead;
  }

  endStretch(): AuditReport {
    this.drain();
    const report = this.reader.endStretch(this.#log === undefined);
    const { bavail, bsize } = statfsSync(tmpdir());
    if (bavail * bsize >= MIN_FREE_BYTES) return report;
    const message = "The temporary folder is full, so strace may have lost calls. Free some space, or set TMPDIR.";
    return { ...report, gaps: [...(report.gaps ?? []), { reason: "kernel_events_lost", message }] };
  }

  /** Call it once strace has ended or been killed. What it wrote can still be taken. */
  close(): void {
    this.drain();
    if (this.#log !== undefined) closeSync(this.#log);
    this.#log = undefined;
    // It was killed in the middle of a call, or of a line.
    if (/^\d+ +\w+\(/.test(this.#lastLine)) this.reader.read(this.#lastLine);
    this.#lastLine = "";
  }
}

/** Tests that strace works here, before any case depends on it. */
export function assertCanTrace(): void {
  const tracer = new Tracer({ isEntry: () => true, entryRole: "program", names: [] });
  try {
    const [strace = "", ...args] = tracer.command(["/bin/sh", "-c", ": </dev/null"]);
    const { stderr, error } = spawnSync(strace, args, { env: {}, encoding: "utf8", timeout: 30_000 });
    if (tracer.endStretch().calls.some(({ path }) => path === "/dev/null")) return;
    const why = clip(error?.message ?? stderr.trim(), 300) || "it saw no call";
    const fix = "It must be 5.9 or later, and be allowed to use ptrace: in a container, add the capability SYS_PTRACE.";
    throw inputError("--audit", `${strace} could not trace a program (${why}). ${fix}`);
  } finally {
    tracer.close();
  }
}
