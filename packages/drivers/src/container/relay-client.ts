// The host's end of the relay, which it reaches through the standard streams of the engine's command.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Duplex } from "node:stream";
import { reasonOf } from "./engine.ts";
import type { ProbeReport } from "./probe.ts";
import type { RelayNote } from "./relay.ts";
import { Tunnel } from "./tunnel.ts";

const MAX_STDERR = 2000;

export class RelayClient {
  /** Why it carries nothing any more. It is set before any connection is cut. */
  failure: string | undefined;
  /** Settles once the relay listens or has ended. */
  readonly started: Promise<void>;
  report: ProbeReport | undefined;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #tunnel: Tunnel<RelayNote>;
  #stderr = "";

  constructor(child: ChildProcessWithoutNullStreams, accept: (connection: Duplex) => void) {
    this.#child = child;
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-MAX_STDERR);
    });
    this.#tunnel = new Tunnel<RelayNote>(child.stdout, child.stdin, "host").on("connection", accept).on("close", () => {
      this.failure ??= "its relay to the gateway ended";
    });
    this.started = new Promise((resolve) => {
      const end = (): void => {
        this.#tunnel.close();
        resolve();
      };
      child.on("error", end).on("close", end);
      this.#tunnel.on("note", (note) => {
        if (note.kind === "probed") this.report = note.report;
        else if (note.kind === "listening") resolve();
        else this.failure ??= note.reason;
      });
    });
  }

  /** What the engine or the relay last complained of. */
  get complaint(): string {
    return reasonOf({ stderr: this.#stderr || (this.failure ?? "") });
  }

  /** Opens a connection to the agent's port. */
  connect(): Duplex {
    return this.#tunnel.connect();
  }

  close(): void {
    this.#tunnel.close();
    this.#child.kill("SIGKILL");
  }
}
