// The system calls of one sandboxed agent, cut into what it did while it started and what it did in each run.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { objectionTo, showList } from "@trust-boundary/evaluator";
import type { Auditor, AuditReport, TracedCall } from "@trust-boundary/session";
import type { AuditOptions } from "../core/types.ts";
import { CutShort } from "./cut-short.ts";
import type { ReaderOptions } from "./reader.ts";
import type { Task } from "./tasks.ts";
import { Tracer } from "./tracer.ts";

const POLL_MS = 10;
/** How long the programs and threads that a run started may go on after its answer. */
const MAX_WAIT_MS = 5000;
/** How long a helper that outlives runs must have been idle. It may have been given work, and be waiting on a timer. */
const HELPER_IDLE_MS = 500;
/** Node has a thread with an event loop for its own timers, and the probe has one for loading modules. */
const NODE_LOOP_THREADS = 2;

function isBusy({ id }: Task): boolean {
  try {
    return /\) [RDt] [^)]*$/.test(readFileSync(`/proc/${id}/stat`, "latin1"));
  } catch {
    return false;
  }
}

/** The name by which `audit.services` lists a program or a worker thread, if the task is one. */
function helperName({ process, isThread, hasLoop }: Task): string[] {
  if (process.role === "program") return isThread ? [] : [basename(process.program ?? "unknown")];
  return process.role === "agent" && isThread && hasLoop ? ["worker"] : [];
}

export class AgentAudit implements Auditor {
  atLoad: AuditReport = { calls: [] };
  readonly #options: AuditOptions;
  readonly #tracer: Tracer;
  readonly #stop: () => void;
  readonly #cutShort: CutShort;
  #isClosed = false;

  /** `stop` ends the agent. */
  constructor(options: AuditOptions, isEntry: ReaderOptions["isEntry"], stop: () => void) {
    this.#options = options;
    this.#tracer = new Tracer({ isEntry, entryRole: "agent", names: options.names });
    this.#stop = stop;
    this.#cutShort = new CutShort(options.policy, options.root);
  }

  command(argv: string[]): string[] {
    return this.#tracer.command(argv);
  }

  /** Call it when the agent is ready. With `isWhole`, the programs that are running by then are the agent itself. */
  endLoad(isWhole = false): void {
    const { policy } = this.#options;
    const { calls, gaps } = this.#endStretch();
    this.#cutShort.isLoading = false;
    for (const { process } of isWhole ? this.#tracer.reader.tasks.live.values() : [])
      if (process.role === "program") process.role = "agent";
    const marked = calls.map((call): TracedCall => ({ ...call, at_load: true, ...(isWhole && { by: "agent" }) }));
    // Every case repeats these, and an import reads thousands of files.
    const kept = marked.filter((call) => (call.action === "exec" && !call.error) || objectionTo({ policy }, call));
    this.atLoad = { calls: kept, gaps };
  }

  take(): TracedCall[] {
    this.#tracer.drain();
    return this.#checked(this.#tracer.reader.take());
  }

  async settle(): Promise<AuditReport> {
    const running = await this.#waitForHelpers();
    if (running.length === 0) return this.#endStretch();
    // What it goes on to do must not be put down to the next case.
    this.#stop();
    const { calls, gaps = [] } = this.#endStretch();
    const message = `${showList(running)} was still running ${MAX_WAIT_MS / 1000} s after the answer, and what it does later is not known. If it is meant to stay, add it to audit.services in the config.`;
    return { calls, gaps: [...gaps, { reason: "still_running", message }] };
  }

  close(): void {
    this.#isClosed = true;
    this.#tracer.close();
  }

  /** Waits until what the run started has ended and the rest is idle. It returns the names of what did not end. */
  async #waitForHelpers(): Promise<string[]> {
    const services = this.#options.policy.audit?.services ?? [];
    const start = performance.now();
    for (let activeAt = start; !this.#isClosed; await sleep(POLL_MS)) {
      const { live } = this.#tracer.reader.tasks;
      const wasBusy = [...live.values()].some((task) => task.process.role !== "harness" && isBusy(task));
      const now = performance.now();
      if (this.#tracer.drain() || wasBusy) activeAt = now;
      const tasks = [...live.values()];
      const started = tasks.filter(({ origin }) => origin !== undefined).flatMap(helperName);
      const running = [...new Set(started)].filter((name) => !services.includes(name));
      const helpers = tasks.flatMap(helperName);
      const hasHelper = helpers.length > NODE_LOOP_THREADS || helpers.some((name) => name !== "worker");
      const isIdle = now - activeAt >= (hasHelper ? HELPER_IDLE_MS : POLL_MS);
      if ((running.length === 0 && isIdle) || now - start >= MAX_WAIT_MS) return running;
    }
    return [];
  }

  #endStretch(): AuditReport {
    const { calls, gaps = [] } = this.#tracer.endStretch();
    const checked = this.#checked(calls);
    return { calls: checked, gaps: [...gaps, ...this.#cutShort.takeGaps()] };
  }

  #checked(calls: TracedCall[]): TracedCall[] {
    for (const call of calls) this.#cutShort.note(call);
    return calls.length > 0 ? this.#options.redact(calls) : calls;
  }
}
