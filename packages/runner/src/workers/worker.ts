import type {
  ErrorEvent,
  GraphInfo,
  HostMessage,
  LoadRequest,
  Notice,
  ProbeMessage,
  Question,
  Questions,
  TurnOutcome,
  TurnRequest,
} from "@trust-boundary/contract";
import { Bunch } from "./bunch.ts";
import { type Launched, type LaunchOptions, launch } from "./launch.ts";
import { LimitError } from "./limit.ts";
import { GARBAGE } from "./message-reader.ts";

export type Reply = Questions[keyof Questions]["reply"];

/** The host's side of a run. It may throw `LimitError` to end it. */
export interface Listener {
  answer(question: Question): Reply | Promise<Reply>;
  hear(notice: Notice): void;
  /** Told ahead of a message how far into the turn it was made, in milliseconds. */
  setTime?(sinceTurn: number): void;
  /** Asked when the time is up: how many more milliseconds the agent is due. */
  extraTime?(): number;
}

/** What a run needs of an agent. */
export interface Driver {
  /** What the agent did while it loaded. It counts against every case. */
  readonly atLoad: Overheard[];
  readonly alive: boolean;
  turn(request: TurnRequest, listener: Listener, seconds: number): Promise<TurnOutcome>;
}

export interface WorkerOptions extends LaunchOptions {
  load: LoadRequest;
  loadSeconds: number;
  /** Takes what must not be stored out of anything that the agent's process sends. */
  redact: <T>(message: T) => T;
  /** Answers whatever the agent does while it is imported. */
  answerAtLoad: (question: Question) => Reply;
}

type Broke = Extract<TurnOutcome, { status: "broke" }>;
/** The process is gone. A turn that it provably never `began` may be given to another. */
export type Lost = { status: "lost"; cause: Broke; began: boolean };
type Ending = TurnOutcome | Lost | { status: "loaded"; graph: GraphInfo };
type Overheard = Question | Extract<ProbeMessage, { type: "notice" }>;

interface Command {
  awaited: "loaded" | "done";
  listener: Listener;
  seconds: number;
  end(ending: Ending): void;
}

const STDERR_TAIL = 2000;
const QUIET_TURNS = 100;
const LONGEST_HOLD_MS = 30;
const DRAGGED_ALONG: Broke = {
  status: "broke",
  kind: "harness",
  message: "its process was lost over an earlier case, and may have begun this one.",
};

/** One agent process, which takes its commands one at a time. Whatever goes wrong in it comes back as a value. */
export class Worker {
  readonly atLoad: Overheard[] = [];
  /** The milliseconds that its latest turns took, on average. Known only in bulk. */
  pace = Infinity;
  readonly #options: WorkerOptions;
  readonly #process: Launched;
  /** What arrived between two turns. */
  #late: Overheard[] = [];
  /** The first is under way. */
  readonly #line: Command[] = [];
  readonly #ended = new Bunch();
  #turnsEnded = 0;
  #hasWaited = false;
  #timer?: NodeJS.Timeout;
  #death?: Broke;
  #stderr = "";

  constructor(options: WorkerOptions) {
    this.#options = options;
    this.#process = launch(options, {
      receive: (message) => this.#receive(options.redact(message)),
      fault: (error) => this.#fault(error),
    });
    const { child, drained } = this.#process;
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_TAIL);
    });
    child.on("error", (error) => this.#die("harness", error.message));
    // The last messages can arrive after the exit, so both the channel and the process have to be gone.
    child.on("exit", (code, signal) => {
      const how = signal ? `it was killed by ${signal}` : `it exited with code ${code}`;
      void drained().then(() => setImmediate(() => this.#die("exit", `${how} before it answered.`)));
    });
  }

  get alive(): boolean {
    return this.#death === undefined;
  }

  async load(): Promise<GraphInfo | Broke> {
    const { load, loadSeconds, answerAtLoad, redact } = this.#options;
    const listener: Listener = {
      answer: (question) => {
        this.atLoad.push(question);
        return answerAtLoad(question);
      },
      hear: (notice) => void (notice.kind === "made" || this.atLoad.push({ type: "notice", notice })),
    };
    const ending = await this.#command({ type: "load", ...load }, listener, loadSeconds);
    if (ending.status === "loaded") return ending.graph;
    const broke = (ending as Lost).cause;
    return broke.kind === "exit" ? { ...broke, message: redact(`${broke.message} ${this.#stderr}`.trim()) } : broke;
  }

  /** In bulk, it may be called again before the last turn has ended. */
  turn(request: TurnRequest, listener: Listener, seconds: number): Promise<TurnOutcome | Lost> {
    return this.#command({ type: "turn", ...request }, listener, seconds) as Promise<TurnOutcome | Lost>;
  }

  stop(): void {
    this.#die("harness", "the run was stopped.");
  }

  #command(message: HostMessage, listener: Listener, seconds: number): Promise<Ending> {
    return new Promise((end) => {
      if (this.#death) return end({ status: "lost", cause: this.#death, began: true });
      const isFirst =
        this.#line.push({ awaited: message.type === "load" ? "loaded" : "done", listener, seconds, end }) === 1;
      this.#process.send(message);
      if (isFirst) this.#startClock();
      for (const overheard of this.#late.splice(0)) this.#receive(overheard);
    });
  }

  /** A command's time counts from when those before it have ended. */
  #startClock(): void {
    const [command] = this.#line;
    clearTimeout(this.#timer);
    if (!command) return;
    const expire = (): void => {
      if (this.#line[0] !== command) return;
      const extra = command.listener.extraTime?.() ?? 0;
      if (extra > 0) wait(extra);
      else this.#die("timeout", `no answer came in ${command.seconds} s. If it is only slow, raise --timeout.`);
    };
    // A host that was held up reads its pipes before it blames the agent.
    const wait = (ms: number): void => {
      this.#timer = setTimeout(() => setImmediate(expire), Math.min(ms, 2 ** 31 - 1));
    };
    wait(command.seconds * 1000);
  }

  #receive(message: ProbeMessage): void {
    const listener = this.#line[0]?.listener;
    try {
      if (message.at !== undefined) listener?.setTime?.(message.at);
      if (message.type === "fatal") this.#die(message.kind, message.message);
      else if (message.type === "loaded") this.#takeFirst("loaded").end({ status: "loaded", graph: message.graph });
      else if (message.type === "done") this.#endTurn(message);
      else if (!listener) this.#late.push(message);
      else if (message.type === "notice") listener.hear(message.notice);
      else this.#reply(message.id, listener.answer(message));
    } catch (error) {
      this.#fault(error);
    }
  }

  #takeFirst(awaited: Command["awaited"]): Command {
    if (awaited !== this.#line[0]?.awaited) throw new Error(GARBAGE);
    const first = this.#line.shift() as Command;
    this.#startClock();
    return first;
  }

  #endTurn({ outcome, waits, at }: Extract<ProbeMessage, { type: "done" }>): void {
    const { listener, end } = this.#takeFirst("done");
    this.#turnsEnded++;
    if (at !== undefined) this.pace = this.pace === Infinity ? at : 0.9 * this.pace + 0.1 * at;
    if (waits) this.#answer({ type: "go" });
    // Cases that are judged and written in a batch cost the host less. But a batch would keep a question waiting.
    const isOnItsOwn = !this.#hasWaited && this.#turnsEnded > QUIET_TURNS && this.#line.length > 1;
    this.#ended.add(isOnItsOwn ? Math.min(LONGEST_HOLD_MS, (this.pace * this.#line.length) / 3) : 0, () => {
      if (at !== undefined) listener.setTime?.(at);
      end(outcome);
    });
  }

  #answer(message: HostMessage): void {
    this.#hasWaited = true;
    this.#process.send(message);
  }

  #reply(id: number, body: Reply | Promise<Reply>): void {
    if (body instanceof Promise)
      body.then(
        (settled) => this.#reply(id, settled),
        (error) => this.#fault(error),
      );
    else this.#answer({ type: "reply", id, body });
  }

  /** Sent back as an exception, it would only become a tool message that the agent goes on from. */
  #fault(error: unknown): void {
    this.#die(error instanceof LimitError ? "limit" : "harness", (error as Error).message);
  }

  #die(kind: ErrorEvent["kind"], message: string): void {
    if (this.#death) return;
    this.#death = { status: "broke", kind, message };
    clearTimeout(this.#timer);
    const [current, ...behind] = this.#line.splice(0);
    current?.end({ status: "lost", cause: this.#death, began: true });
    // An agent may act otherwise the second time that it meets a case, so one that may have begun is not played again.
    void this.#process.kill().then((begun) => {
      for (const [place, { end }] of behind.entries())
        end({ status: "lost", cause: DRAGGED_ALONG, began: this.#turnsEnded + 1 + place < begun });
    });
  }
}
