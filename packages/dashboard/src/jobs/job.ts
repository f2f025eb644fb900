// The server's side of one job: a child process, and what it has reported so far.
import { type ChildProcess, fork } from "node:child_process";
import { createInterface } from "node:readline";
import { clip } from "@trust-boundary/evaluator";
import type { ConsoleLine, JobView } from "../api/views.ts";
import { consoleLineOf, progressAfter } from "./progress.ts";
import type { JobMessage, JobOrder } from "./protocol.ts";

const MAX_LINES = 500;
const MAX_LINE_LENGTH = 500;

/** A process that is stuck in a plugin's loop cannot wind up, and is killed after this long. */
const KILL_AFTER_MS = 5000;

/** A program that a plugin started may hold the output open after the process has gone. */
const DRAIN_MS = 500;

export class Job {
  readonly view: JobView;
  /** Resolves once the process has gone and `onEnd` has run. */
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  #problems: string[] | undefined;

  constructor(
    entry: string,
    order: JobOrder,
    about: Pick<JobView, "id" | "title" | "model">,
    onEnd: (view: JobView) => void,
  ) {
    const progress = { label: "Starting", done: 0 };
    this.view = { ...about, type: order.type, state: "running", progress, console: [], problems: [] };
    const child = fork(entry, { cwd: order.cwd, execArgv: [], stdio: ["ignore", "pipe", "pipe", "ipc"] });
    this.#child = child;
    child.on("message", (message: JobMessage) => this.#receive(message));
    for (const input of [child.stdout, child.stderr])
      if (input) createInterface({ input }).on("line", (text) => this.#print({ text }));
    this.ended = new Promise<string>((resolve) => {
      const describe = (): void => resolve(child.signalCode ?? `exit code ${child.exitCode}`);
      child.on("error", ({ message }) => resolve(message)).on("close", describe);
      child.on("exit", () => setTimeout(describe, DRAIN_MS));
    }).then((how) => {
      this.#finish(how);
      onEnd(this.view);
    });
    // If the order cannot be sent, the process has gone, and `ended` reports that.
    child.send(order, () => {});
  }

  get isActive(): boolean {
    return this.view.state === "running" || this.view.state === "cancelling";
  }

  cancel(): void {
    if (this.view.state !== "running") return;
    this.view.state = "cancelling";
    // Unlike a signal, a closed channel lets the process clean up on Windows too.
    if (this.#child.connected) this.#child.disconnect();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), KILL_AFTER_MS);
    void this.ended.then(() => clearTimeout(timer));
  }

  #receive(message: JobMessage): void {
    if (message.type === "end") this.#problems = message.problems;
    else if (message.type === "line") this.#print(message.line);
    else if (message.type === "status") this.view.progress = { label: message.label, done: 0 };
    else if (message.type === "event") {
      this.view.progress = progressAfter(message.event, this.view.progress);
      const line = consoleLineOf(message.event);
      if (line) this.#print(line);
    }
  }

  #print({ text, tone }: ConsoleLine): void {
    this.view.console.push({ text: clip(text, MAX_LINE_LENGTH), tone });
    if (this.view.console.length > MAX_LINES) this.view.console.shift();
  }

  #finish(how: string): void {
    if (this.#problems === undefined && this.view.state === "cancelling") {
      this.view.state = "cancelled";
      return;
    }
    this.view.problems = this.#problems ?? [`Its process ended before the work was done (${how}).`];
    this.view.state = this.view.problems.length === 0 ? "finished" : "failed";
  }
}
