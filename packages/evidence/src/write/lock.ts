// Each contender leaves an empty file and then looks for the others'. So two never both go on, and the lock of a dead
// process needs no breaking, which would be a race of its own.

import { randomUUID } from "node:crypto";
import {
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { sha256 } from "../format/manifest.ts";

const HEARTBEAT_MS = 5000;
/** A process on another machine, or in another container, is taken for dead after this much silence. */
const SILENCE_MS = 30_000;

export function isLock(name: string): boolean {
  return /^lock\.[\da-f]{12}\.\d+\./.test(name);
}

function orBlank(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

/** Where process ids mean the same. */
function machine(): string {
  return sha256(hostname() + orBlank(() => readlinkSync("/proc/self/ns/pid"))).slice(0, 12);
}

/** Tells a process from a later one with its id, and from its zombie. Blank where there is no /proc. */
function birthOf(pid: number): string {
  const fields = orBlank(() => readFileSync(`/proc/${pid}/stat`, "utf8"))
    .replace(/^.*\) /s, "")
    .split(" ");
  return fields[0] === "Z" ? "dead" : (fields[19] ?? "");
}

function isHeld(dir: string, name: string): boolean {
  const [, where, pid, birth] = name.split(".");
  if (where !== machine())
    return Date.now() - (statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) < SILENCE_MS;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPERM") return false;
  }
  return [birth, ""].includes(birthOf(Number(pid)));
}

export interface Lock {
  /** False once another run has taken this one for dead. */
  isMine(): boolean;
  release(): void;
}

/** The lock on a folder, or else words for who holds it. */
export function lockOn(dir: string): Lock | string {
  const name = ["lock", machine(), process.pid, birthOf(process.pid), randomUUID()].join(".");
  const path = join(dir, name);
  writeFileSync(path, "");
  const others = readdirSync(dir).filter((other) => isLock(other) && other !== name);
  const [, where, pid] = others.find((other) => isHeld(dir, other))?.split(".") ?? [];
  if (where !== undefined) {
    rmSync(path, { force: true });
    return where === machine() ? `process ${pid}` : `on another machine, in the last ${SILENCE_MS / 1000} s`;
  }
  for (const other of others) rmSync(join(dir, other), { force: true });
  const beat = (): void => {
    try {
      utimesSync(path, new Date(), new Date());
    } catch {
      // A lost lock is noticed before anything is published.
    }
  };
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  const release = (): void => {
    clearInterval(heartbeat);
    process.off("exit", release);
    rmSync(path, { force: true });
  };
  process.on("exit", release);
  return { isMine: () => existsSync(path), release };
}
