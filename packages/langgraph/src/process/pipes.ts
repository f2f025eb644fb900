// Lines of JSON, to the host and from it. The process lives no longer than these do.
import fs from "node:fs";
import { Socket } from "node:net";
import type { HostMessage } from "@trust-boundary/contract";

const [TO_HOST, FROM_HOST] = [3, 4];
/** Taken before the probe or the agent can wrap them. */
const { writeSync } = fs;
const exit = process.exit.bind(process);
const realTimeout = setTimeout;
const HOLD_MS = 50;

let held = "";
let flusher: NodeJS.Timeout | undefined;

/** It blocks while the pipe is full, since what a stream had queued would be lost if the agent then spun or died. */
export function write(text: string): void {
  const bytes = Buffer.from(held + text);
  held = "";
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(TO_HOST, bytes, at);
    } catch (error) {
      if (!["EAGAIN", "EINTR"].includes((error as NodeJS.ErrnoException).code ?? "")) exit(0);
    }
  }
}

function flush(): void {
  write("");
}

/** A write costs as much as a small node, so this waits for the next. It is lost if the agent spins or is killed. */
export function writeSoon(text: string): void {
  flusher ??= realTimeout(flush, HOLD_MS).unref();
  if (!held) flusher.refresh();
  held += text;
}

export function read(receive: (message: HostMessage) => void): void {
  const pipe = new Socket({ fd: FROM_HOST, writable: false });
  let unfinished = "";
  pipe.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    for (const line of lines) receive(JSON.parse(line));
  });
  for (const event of ["close", "error"]) pipe.on(event, () => exit(0));
  process.on("exit", flush);
}
