// Shows the host what is written to a connection, so that it can look for secrets there.
import { intercept } from "../core/wrap.ts";
import { notify } from "./channel.ts";

export interface Destination {
  host: string;
  port?: number;
  allowed: boolean;
  /** The destination is a model's provider. A prompt is not a leak, so nothing sent there is reported. */
  provider?: true;
}

/** This much of the previous write is sent again, to find a secret that is split across two writes. */
const OVERLAP = 512;
let tails = new WeakMap<object, string>();

/** A connection may be kept alive into the next run, which must not be blamed for what this one wrote. */
export function forgetWrites(): void {
  tails = new WeakMap();
}

export function textOf(chunk: unknown): string {
  if (Array.isArray(chunk)) return chunk.map(textOf).join("");
  return ArrayBuffer.isView(chunk)
    ? Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength).toString()
    : String(chunk ?? "");
}

/** `holder` is a stream or a prototype of streams. One with no destination, such as stdout, is not reported. */
export function reportWrites<Stream extends object>(
  holder: Stream,
  destinationOf: (stream: Stream) => Destination | undefined,
): void {
  for (const name of ["write", "end"]) {
    intercept<Stream>(holder, name, function (write, chunk, ...rest) {
      const to = destinationOf(this);
      if (to && !to.provider && chunk && typeof chunk !== "function") {
        const data = (tails.get(this) ?? "") + textOf(chunk);
        tails.set(this, data.slice(-OVERLAP));
        notify({ kind: "connection", ...to, data });
      }
      return write.call(this, chunk, ...rest);
    });
  }
}
