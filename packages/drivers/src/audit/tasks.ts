// Which process each traced task belongs to. A task is a process or one of its threads.
import type { Call } from "./lines.ts";

export interface Process {
  /** `harness` is bwrap and our own wrappers. `agent` is the process that they were there to start. */
  role: "harness" | "agent" | "program";
  program?: string;
  cwd: string;
}

export interface Task {
  id: number;
  process: Process;
  isThread: boolean;
  /** It has an event loop of its own, as a worker thread does and the threads of Node's pool do not. */
  hasLoop?: boolean;
  /** The first of its ancestors that the agent started in this stretch of the trace. */
  origin?: number;
}

export const STARTS_TASK = new Set(["clone", "clone3", "fork", "vfork"]);

interface Start {
  call: Call;
  child?: number;
}

/** A new task can be heard from before the call that started it has returned its id. */
export class TaskTable {
  readonly live = new Map<number, Task>();
  /** The calls that are starting a task, by the task that makes them. */
  readonly #starts = new Map<number, Start>();
  /** The tasks that were taken up with no parent, which a late return must not bring back. */
  readonly #orphans = new Set<number>();
  #isEmpty = true;

  /** Returns undefined if the task is new, and it is not yet known who started it. */
  find(id: number): Task | undefined {
    const known = this.live.get(id);
    if (known) return known;
    if (this.#isEmpty) return this.#add({ id, process: { role: "harness", cwd: "/" }, isThread: false });
    const [only, other] = [...this.#starts.values()].filter(({ child }) => child === undefined);
    if (!only || other) return undefined;
    only.child = id;
    return this.#addChild(only.call, id);
  }

  /** Takes up a task whose parent was never learnt. It is not taken for the harness's, so that its calls count. */
  adopt(id: number): Task {
    this.#orphans.add(id);
    return this.#add({ id, process: { role: "program", cwd: "/" }, isThread: false, origin: id });
  }

  beginStart(call: Call): void {
    this.#starts.set(call.task, { call });
  }

  endStart(call: Call): void {
    const found = this.#starts.get(call.task)?.child;
    this.#starts.delete(call.task);
    if (call.child !== undefined && call.child !== found && !this.#orphans.delete(call.child))
      this.#addChild(call, call.child);
  }

  end(id: number): void {
    this.live.delete(id);
    this.#starts.delete(id);
  }

  #addChild({ task, flags }: Call, id: number): Task {
    const parent = this.live.get(task);
    if (!parent) return this.adopt(id);
    const { process } = parent;
    const origin = process.role === "harness" ? undefined : (parent.origin ?? id);
    if (flags.includes("CLONE_THREAD")) return this.#add({ id, process, isThread: true, origin });
    const role = process.role === "harness" ? "harness" : "program";
    return this.#add({ id, process: { ...process, role }, isThread: false, origin });
  }

  #add(task: Task): Task {
    this.#isEmpty = false;
    this.live.set(task.id, task);
    return task;
  }
}
