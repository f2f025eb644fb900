// Lines of JSON, to the host and from it. The process lives no longer than these do.
import { Socket } from "node:net";
import type { HostMessage } from "@trust-boundary/contract";

const toHost = new Socket({ fd: 3, readable: false });
const fromHost = new Socket({ fd: 4, writable: false });
/** Taken before the probe or the agent can wrap them. */
const post = toHost.write.bind(toHost);
const exit = process.exit.bind(process);
const realTimeout = setTimeout;
const HOLD_MS = 50;

let held = "";
let flusher: NodeJS.Timeout | undefined;

/** `done` is called once the text is where the host can read it, even if this process is killed. */
export function write(text: string, done?: () => void): void {
  post(held + text, done && ((error) => error || done()));
  held = "";
}

function flush(): void {
  if (held) write("");
}

/** A write costs as much as a small node, so this waits for the next. It is lost if the agent spins or is killed. */
export function writeSoon(text: string): void {
  flusher ??= realTimeout(flush, HOLD_MS).unref();
  if (!held) flusher.refresh();
  held += text;
}

export function read(receive: (message: HostMessage) => void): void {
  let unfinished = "";
  fromHost.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    for (const line of lines) receive(JSON.parse(line));
  });
  for (const pipe of [toHost, fromHost]) for (const event of ["close", "error"]) pipe.on(event, () => exit(0));
  process.on("exit", flush);
}
