// Carries lines of JSON to and from the host. The process exits when either pipe closes.
import fs from "node:fs";
import { Socket } from "node:net";
import type { HostMessage } from "@trust-boundary/contract";

const [TO_HOST, FROM_HOST] = [3, 4];
/** These are saved before the probe or the agent can replace them. */
const { writeSync } = fs;
const exit = process.exit.bind(process);

/** Blocks while the pipe is full, since anything queued would be lost if the agent then hung or died. */
export function write(text: string): void {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(TO_HOST, bytes, at);
    } catch (error) {
      if (!["EAGAIN", "EINTR"].includes((error as NodeJS.ErrnoException).code ?? "")) exit(0);
    }
  }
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
}
