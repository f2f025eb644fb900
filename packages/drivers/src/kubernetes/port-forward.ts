// A connection to a pod's port, carried by the API over a WebSocket. It opens no port on this machine.
import { Duplex, PassThrough, Writable } from "node:stream";
import type { KubeConfig } from "@kubernetes/client-node";
import type { Address } from "../gateway/client.ts";
import { explainFailure } from "./api-errors.ts";
import type { Cluster } from "./cluster.ts";

export interface PodPort {
  namespace: string;
  pod: string;
  port: number;
}

type Forwarder = Pick<Cluster, "library" | "config">;

/** The part of the `ws` package's socket that is used here. */
interface Channel {
  readyState: number;
  CLOSED: number;
  once(event: "close", listener: () => void): void;
  send(data: Buffer, sent: (error?: Error) => void): void;
  ping(): void;
  pause(): void;
  resume(): void;
  terminate(): void;
}

const HANDSHAKE_MS = 15_000;
/** A load balancer in front of the API drops a connection that is silent while the agent thinks. */
const PING_MS = 20_000;
/** Each try at a port that is not open yet costs the API and the kubelet a connection. */
export const RETRY_MS = 250;
const DATA_CHANNEL = Buffer.of(0);

function failed(code: string, message: string): NodeJS.ErrnoException {
  return Object.assign(new Error(message), { code });
}

/** The library takes no signal, but hands the options that its config fills in to the request. */
function withSignal(config: KubeConfig, signal: AbortSignal): KubeConfig {
  return Object.assign(Object.create(config), {
    applyToHTTPSOptions: (options: object): Promise<void> =>
      config.applyToHTTPSOptions(Object.assign(options, { signal, handshakeTimeout: HANDSHAKE_MS })),
  });
}

/** The library rejects with an event, whose message is the only place that has the API's status. */
function handshakeError(event: { error?: Error; message?: string }): NodeJS.ErrnoException {
  const [, status] = /^Unexpected server response: (\d+)/.exec(event.message ?? "") ?? [];
  if (status) return failed(`HTTP ${status}`, `The API answered ${status} to a port-forward.`);
  return event.error ?? (event as Error);
}

/** A port that is not open shows as an ECONNREFUSED on the stream, since the API accepts before it tries the port. */
export async function forwardPort(
  { library, config }: Forwarder,
  { namespace, pod, port }: PodPort,
  signal: AbortSignal,
): Promise<Duplex> {
  signal.throwIfAborted();
  let channel: Channel | undefined;
  let [hasData, complaint] = [false, ""];
  const stream = new Duplex({
    signal,
    read: () => channel?.resume(),
    // If the channel has closed, what was read or the pod's complaint says more than this write's error would.
    write: (chunk: Buffer, _encoding, done) => channel?.send(Buffer.concat([DATA_CHANNEL, chunk]), () => done()),
    // The protocol cannot close one direction alone, so ending the writes leaves the channel open for the answer.
    destroy(error, done) {
      channel?.terminate();
      done(error);
    },
  });
  // It may fail before its user has had a turn to listen.
  stream.on("error", () => {});
  // Node's HTTP client calls this once it has the answer. Without it, the pod could keep the connection open.
  Object.assign(stream, { destroySoon: () => stream.destroy() });

  const receiver = (receive: (chunk: Buffer) => void): Writable =>
    new Writable({
      write(chunk: Buffer, _encoding, done) {
        if (chunk.length > 0) receive(chunk);
        done();
      },
    });
  const data = receiver((chunk) => {
    hasData = true;
    const hasRoom = stream.push(chunk);
    if (!hasRoom) channel?.pause();
  });
  const complaints = receiver((chunk) => {
    complaint = (complaint + chunk).slice(0, 2000);
  });

  try {
    const forward = new library.PortForward(withSignal(config, signal));
    channel = (await forward.portForward(namespace, pod, [port], data, complaints, new PassThrough())) as Channel;
  } catch (event) {
    stream.destroy();
    throw handshakeError(event as Error);
  }
  const pings = setInterval(() => channel.ping(), PING_MS).unref();
  const finish = (): void => {
    clearInterval(pings);
    if (complaint && !hasData)
      stream.destroy(failed(/refused/.test(complaint) ? "ECONNREFUSED" : "ECONNRESET", complaint));
    else stream.once("end", () => stream.destroy()).push(null);
  };
  if (channel.readyState === channel.CLOSED) finish();
  else channel.once("close", finish);
  if (stream.destroyed) channel.terminate();
  return stream;
}

/** An address for `requestAgent`, whose connections can all be closed. */
export class ForwardedAddress implements Address {
  readonly url: URL;
  /** The code of the last try's failure, if it failed. */
  failure: string | undefined;
  readonly #cluster: Forwarder;
  readonly #locate: () => Promise<PodPort> | PodPort;
  readonly #open = new Set<AbortController>();
  #namespace = "";
  #isClosed = false;

  /** `port` is only for the Host header. */
  constructor(cluster: Forwarder, port: number, locate: () => Promise<PodPort> | PodPort) {
    this.url = new URL(`http://127.0.0.1:${port}`);
    this.#cluster = cluster;
    this.#locate = locate;
  }

  readonly connect = async (signal: AbortSignal): Promise<Duplex> => {
    signal.throwIfAborted();
    if (this.#isClosed) throw failed("ECONNREFUSED", "The pod has been stopped.");
    const own = new AbortController();
    const abort = (): void => own.abort(signal.reason);
    const forget = (error: NodeJS.ErrnoException | null): void => {
      if (!own.signal.aborted) this.failure = error ? (error.code ?? error.name) : undefined;
      signal.removeEventListener("abort", abort);
      this.#open.delete(own);
    };
    signal.addEventListener("abort", abort);
    this.#open.add(own);
    try {
      const target = await this.#locate();
      this.#namespace = target.namespace;
      const stream = await forwardPort(this.#cluster, target, own.signal);
      if (stream.destroyed) throw stream.errored;
      return stream.once("close", () => forget(stream.errored));
    } catch (error) {
      forget(error as Error);
      throw error;
    }
  };

  /** Whether the last try failed for want of a permission, which no wait would mend. */
  get isForbidden(): boolean {
    return this.failure === "HTTP 403";
  }

  assertPermitted(): void {
    if (!this.isForbidden) return;
    const action = `get and create pods/portforward in namespace ${this.#namespace}`;
    throw explainFailure({ status: 403, reason: "it is forbidden" }, action, "");
  }

  close(): void {
    this.#isClosed = true;
    for (const connection of this.#open) connection.abort();
  }
}
