// Carries lines of JSON to and from the host. The process exits when either pipe closes.
import fs from "node:fs";
import { Socket } from "node:net";
import { StringDecoder } from "node:string_decoder";
import type { HostMessage } from "@trust-boundary/contract";

const [TO_HOST, FROM_HOST] = [3, 4];
/** These are saved before the probe or the agent can replace them. */
const { readSync, writeSync } = fs;
const { parse } = JSON;
const exit = process.exit.bind(process);

const POLL_MS = 0.2;

const decoder = new StringDecoder();
const chunk = Buffer.alloc(2 ** 16);
const neverSet = new Int32Array(new SharedArrayBuffer(4));
let unfinished = "";
let receiver: (message: HostMessage) => void;

function exitUnlessBusy(error: unknown): void {
  if (!["EAGAIN", "EINTR"].includes((error as NodeJS.ErrnoException).code ?? "")) exit(0);
}

/** Blocks while the pipe is full, since anything queued would be lost if the agent then hung or died. */
export function write(text: string): void {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(TO_HOST, bytes, at);
    } catch (error) {
      exitUnlessBusy(error);
    }
  }
}

function receiveBytes(bytes: Buffer): void {
  const lines = decoder.write(bytes).split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop() as string;
  for (const line of lines) receiver(parse(line));
}

export function read(receive: (message: HostMessage) => void): void {
  receiver = receive;
  const pipe = new Socket({ fd: FROM_HOST, writable: false }).on("data", receiveBytes);
  for (const event of ["close", "error"]) pipe.on(event, () => exit(0));
}

/** Receives messages without returning to the event loop, until `isDone`. */
export function readUntil(isDone: () => boolean): void {
  while (!isDone()) {
    let length: number;
    try {
      length = readSync(FROM_HOST, chunk);
    } catch (error) {
      exitUnlessBusy(error);
      Atomics.wait(neverSet, 0, 0, POLL_MS);
      continue;
    }
    if (length === 0) exit(0);
    receiveBytes(chunk.subarray(0, length));
  }
}
