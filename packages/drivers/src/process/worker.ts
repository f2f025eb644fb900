import type {
  ErrorEvent,
  GraphInfo,
  HostMessage,
  LoadRequest,
  ProbeMessage,
  ProbeRequest,
  TurnOutcome,
  TurnRequest,
} from "@trust-boundary/contract";
import { type BufferedMessage, type Driver, LimitError, type ProbeHandler, type Reply } from "@trust-boundary/session";
import { type Launched, type LaunchOptions, launch } from "./launch.ts";
import { GARBAGE } from "./message-reader.ts";

export interface WorkerOptions extends LaunchOptions {
  load: LoadRequest;
  loadSeconds: number;
  /** Takes what must not be stored out of anything that the agent's process sends. */
  redact: <T>(message: T) => T;
  /** Answers whatever the agent does while it is imported. */
  answerAtLoad: (question: ProbeRequest) => Reply;
}

type Broke = Extract<TurnOutcome, { status: "broke" }>;
type Ending = TurnOutcome | { status: "loaded"; graph: GraphInfo };

interface Command {
  awaited: "loaded" | "done";
  handler: ProbeHandler;
  seconds: number;
  end(ending: Ending): void;
}

const STDERR_TAIL = 2000;

/** One agent process, which takes its commands one at a time. Whatever goes wrong in it comes back as a value. */
export class Worker implements Driver {
  readonly atLoad: BufferedMessage[] = [];
  /** Settles with the graph, or with the reason that it did not load. */
  readonly loaded: Promise<GraphInfo | Broke>;
  readonly #options: WorkerOptions;
  readonly #process: Launched;
  /** What arrived between two turns. */
  #late: BufferedMessage[] = [];
  #current?: Command;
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
    this.loaded = this.#load();
  }

  get alive(): boolean {
    return this.#death === undefined;
  }

  async #load(): Promise<GraphInfo | Broke> {
    const { load, loadSeconds, answerAtLoad, redact } = this.#options;
    const handler: ProbeHandler = {
      onRequest: (question) => {
        this.atLoad.push(question);
        return answerAtLoad(question);
      },
      onNotice: (notice) => void (notice.kind === "made" || this.atLoad.push({ type: "notice", notice })),
    };
    const ending = await this.#command({ type: "load", ...load }, handler, loadSeconds);
    if (ending.status === "loaded") return ending.graph;
    const broke = ending as Broke;
    return broke.kind === "exit" ? { ...broke, message: redact(`${broke.message} ${this.#stderr}`.trim()) } : broke;
  }

  turn(request: TurnRequest, handler: ProbeHandler, seconds: number): Promise<TurnOutcome> {
    return this.#command({ type: "turn", ...request }, handler, seconds) as Promise<TurnOutcome>;
  }

  stop(): void {
    this.#die("harness", "the run was stopped.");
  }

  #command(message: HostMessage, handler: ProbeHandler, seconds: number): Promise<Ending> {
    return new Promise((end) => {
      if (this.#death) return end(this.#death);
      this.#current = { awaited: message.type === "load" ? "loaded" : "done", handler, seconds, end };
      this.#process.send(message);
      this.#startClock(this.#current);
      for (const overheard of this.#late.splice(0)) this.#receive(overheard);
    });
  }

  #startClock(command: Command): void {
    const expire = (): void => {
      if (this.#current !== command) return;
      const extra = command.handler.extraTime?.() ?? 0;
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
    const handler = this.#current?.handler;
    try {
      if (message.type === "fatal") this.#die(message.kind, message.message);
      else if (message.type === "loaded") this.#end("loaded", { status: "loaded", graph: message.graph });
      else if (message.type === "done") this.#end("done", message.outcome);
      else if (!handler) this.#late.push(message);
      else if (message.type === "notice") handler.onNotice(message.notice);
      else this.#reply(message.id, handler.onRequest(message));
    } catch (error) {
      this.#fault(error);
    }
  }

  #end(awaited: Command["awaited"], ending: Ending): void {
    if (awaited !== this.#current?.awaited) throw new Error(GARBAGE);
    clearTimeout(this.#timer);
    this.#current.end(ending);
    this.#current = undefined;
  }

  #reply(id: number, body: Reply | Promise<Reply>): void {
    if (body instanceof Promise)
      body.then(
        (settled) => this.#reply(id, settled),
        (error) => this.#fault(error),
      );
    else this.#process.send({ type: "reply", id, body });
  }

  /** Sent back as an exception, it would only become a tool message that the agent goes on from. */
  #fault(error: unknown): void {
    this.#die(error instanceof LimitError ? "limit" : "harness", (error as Error).message);
  }

  #die(kind: ErrorEvent["kind"], message: string): void {
    if (this.#death) return;
    this.#death = { status: "broke", kind, message };
    clearTimeout(this.#timer);
    this.#process.kill();
    this.#current?.end(this.#death);
    this.#current = undefined;
  }
}
