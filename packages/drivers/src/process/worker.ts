import type {
  ErrorEvent,
  GraphInfo,
  HostMessage,
  LoadRequest,
  ProbeMessage,
  ProbeRequest,
  TurnOutcome,
  TurnRequest,
  UnlistedServer,
} from "@trust-boundary/contract";
import {
  afterWaiting,
  type BufferedMessage,
  type Driver,
  LimitError,
  type ProbeHandler,
  type Reply,
} from "@trust-boundary/session";
import { AgentAudit } from "../audit/agent-audit.ts";
import { ExitCause, MORE_HEAP } from "../core/exit-cause.ts";
import { WorkloadRecorder } from "../core/workload.ts";
import { type LaunchOptions, launchProbe, type ProbeProcess } from "./launch.ts";
import { NOT_A_MESSAGE } from "./message-reader.ts";

export interface WorkerOptions extends LaunchOptions {
  load: LoadRequest;
  loadSeconds: number;
  /** Removes real keys from anything that the agent's process sends. */
  redact: <T>(message: T) => T;
  onUnlistedServer?: (server: UnlistedServer) => void;
  /** Answers whatever the agent does while it is imported. */
  answerAtLoad: (request: ProbeRequest) => Reply;
}

type Failure = Extract<TurnOutcome, { status: "broke" }>;
type CommandResult = TurnOutcome | { status: "loaded"; graph: GraphInfo };

interface Command {
  awaited: "loaded" | "done";
  handler: ProbeHandler;
  seconds: number;
  end(result: CommandResult): void;
}

const MAX_STDERR_LENGTH = 2000;

/** One agent process, which takes one command at a time. Its failures are returned as values, never thrown. */
export class Worker implements Driver {
  readonly atLoad: BufferedMessage[] = [];
  /** Settles with the graph, or with the reason that it did not load. */
  readonly loaded: Promise<GraphInfo | Failure>;
  readonly auditor: AgentAudit | undefined;
  readonly #options: WorkerOptions;
  readonly #process: ProbeProcess;
  readonly workload = new WorkloadRecorder();
  /** The messages that arrived between two turns. */
  #buffered: BufferedMessage[] = [];
  #current?: Command;
  #cancelTimer?: () => void;
  #failure?: Failure;
  #stderr = "";

  constructor(options: WorkerOptions) {
    this.#options = options;
    const audit = options.sandbox?.audit;
    const isProbe = ([program]: string[]): boolean => program === process.execPath;
    this.auditor = audit && new AgentAudit(audit, isProbe, () => this.stop());
    this.#process = launchProbe(
      { ...options, auditor: this.auditor },
      {
        onMessage: (message) => this.#receive(options.redact(message)),
        onError: (error) => this.#failWith(error),
      },
    );
    const { child, drained } = this.#process;
    const cause = new ExitCause(child);
    this.workload.started({ pid: child.pid });
    child.stderr?.on("data", (text: string) => {
      // What Node prints on a full heap is a native stack, which would only bury the cause.
      this.#stderr = cause.isOutOfHeap ? "" : (this.#stderr + text).slice(-MAX_STDERR_LENGTH);
    });
    child.on("error", (error) => this.#kill("harness", error.message));
    // The last messages can arrive after the exit, so both the channel and the process have to be gone.
    const reportExit = (): void =>
      this.#kill("exit", `${cause.describe()} before it answered.${cause.isOutOfHeap ? ` ${MORE_HEAP}.` : ""}`);
    child.on("exit", () => void drained().then(() => setImmediate(reportExit)));
    this.loaded = this.#load();
  }

  get alive(): boolean {
    return this.#failure === undefined;
  }

  async #load(): Promise<GraphInfo | Failure> {
    const { load, loadSeconds, answerAtLoad, redact } = this.#options;
    const handler: ProbeHandler = {
      onRequest: (request) => {
        this.atLoad.push(request);
        return answerAtLoad(request);
      },
      onNotice: (notice) => {
        if (notice.kind !== "made") this.atLoad.push({ type: "notice", notice });
      },
    };
    const result = await this.#sendCommand({ type: "load", ...load }, handler, loadSeconds);
    this.auditor?.endLoad();
    if (result.status === "loaded") return result.graph;
    const failure = result as Failure;
    return failure.kind === "exit"
      ? { ...failure, message: redact(`${failure.message} ${this.#stderr}`.trim()) }
      : failure;
  }

  turn(request: TurnRequest, handler: ProbeHandler, seconds: number): Promise<TurnOutcome> {
    return this.#sendCommand({ type: "turn", ...request }, handler, seconds) as Promise<TurnOutcome>;
  }

  stop(): void {
    this.#kill("harness", "the run was stopped.");
  }

  #sendCommand(message: HostMessage, handler: ProbeHandler, seconds: number): Promise<CommandResult> {
    return new Promise((end) => {
      if (this.#failure) return end(this.#failure);
      this.#current = { awaited: message.type === "load" ? "loaded" : "done", handler, seconds, end };
      this.#process.send(message);
      this.#startTimer(this.#current);
      for (const buffered of this.#buffered.splice(0)) this.#receive(buffered);
    });
  }

  #startTimer(command: Command): void {
    const expire = (): void => {
      if (this.#current !== command) return;
      const extra = command.handler.extraTime?.() ?? 0;
      if (extra > 0) wait(extra);
      else this.#kill("timeout", `no answer came in ${command.seconds} s. If it is only slow, raise --timeout.`);
    };
    const wait = (ms: number): void => {
      this.#cancelTimer = afterWaiting(ms, expire);
    };
    wait(command.seconds * 1000);
  }

  #receive(message: ProbeMessage): void {
    const handler = this.#current?.handler;
    try {
      if (message.type === "fatal" && message.mcp) this.#options.onUnlistedServer?.(message.mcp);
      if (message.type === "fatal") this.#kill(message.kind, message.message);
      else if (message.type === "loaded") this.#end("loaded", { status: "loaded", graph: message.graph });
      else if (message.type === "done") this.#end("done", message.outcome);
      else if (message.type === "notice" && message.notice.kind === "peer") this.workload.addPeer(message.notice);
      else if (!handler) this.#buffered.push(message);
      else if (message.type === "notice") handler.onNotice(message.notice);
      else this.#reply(message.id, handler.onRequest(message));
    } catch (error) {
      this.#failWith(error);
    }
  }

  #end(awaited: Command["awaited"], result: CommandResult): void {
    if (awaited !== this.#current?.awaited) throw new Error(NOT_A_MESSAGE);
    this.#cancelTimer?.();
    this.#current.end(result);
    this.#current = undefined;
  }

  #reply(id: number, body: Reply | Promise<Reply>): void {
    if (body instanceof Promise)
      body.then(
        (settled) => this.#reply(id, settled),
        (error) => this.#failWith(error),
      );
    else this.#process.send({ type: "reply", id, body });
  }

  /** Ends the process. An error thrown into the agent would become a tool message, and the run would go on. */
  #failWith(error: unknown): void {
    this.#kill(error instanceof LimitError ? "limit" : "harness", (error as Error).message);
  }

  #kill(kind: ErrorEvent["kind"], message: string): void {
    if (this.#failure) return;
    this.#failure = { status: "broke", kind, message };
    this.#cancelTimer?.();
    this.#process.kill();
    this.auditor?.close();
    this.#current?.end(this.#failure);
    this.#current = undefined;
  }
}
