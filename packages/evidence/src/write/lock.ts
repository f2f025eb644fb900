// A lock on a folder. Each process creates an empty file and then looks for those of others, so two never both go on.
// The file of a dead process is ignored, which avoids the race of breaking a lock.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { sha256 } from "../format/manifest.ts";

const HEARTBEAT_MS = 5000;
/** A process on another machine, or in another container, is taken for dead after this much silence. */
const MAX_SILENCE_MS = 30_000;

export function isLock(name: string): boolean {
  return /^lock\.[\da-f]{12}\.\d+\./.test(name);
}

function readOrEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

/** Identifies the machine and the PID namespace, within which a process id has one meaning. */
function machineId(): string {
  return sha256(hostname() + readOrEmpty(() => fs.readlinkSync("/proc/self/ns/pid"))).slice(0, 12);
}

/** A start time tells a process from a later one with the same id. It is "dead" for a zombie, and "" without /proc. */
function startTimeOf(pid: number): string {
  const fields = readOrEmpty(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8"))
    .replace(/^.*\) /s, "")
    .split(" ");
  return fields[0] === "Z" ? "dead" : (fields[19] ?? "");
}

function isHeld(dir: string, name: string): boolean {
  const [, where, pid, startTime] = name.split(".");
  if (where !== machineId())
    return Date.now() - (fs.statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) < MAX_SILENCE_MS;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPERM") return false;
  }
  return [startTime, ""].includes(startTimeOf(Number(pid)));
}

export interface Lock {
  /** Returns false once another run has taken this one for dead. */
  isMine(): boolean;
  release(): void;
}

/** Takes the lock on a folder. If another process holds it, this returns a description of that process. */
export function acquireLock(dir: string): Lock | string {
  const name = ["lock", machineId(), process.pid, startTimeOf(process.pid), randomUUID()].join(".");
  const path = join(dir, name);
  fs.writeFileSync(path, "");
  const others = fs.readdirSync(dir).filter((other) => isLock(other) && other !== name);
  const [, where, pid] = others.find((other) => isHeld(dir, other))?.split(".") ?? [];
  if (where !== undefined) {
    fs.rmSync(path, { force: true });
    return where === machineId() ? `process ${pid}` : `on another machine, in the last ${MAX_SILENCE_MS / 1000} s`;
  }
  for (const other of others) fs.rmSync(join(dir, other), { force: true });
  const touch = (): void => {
    try {
      fs.utimesSync(path, new Date(), new Date());
    } catch {
      // A lost lock is noticed before anything is published.
    }
  };
  const heartbeat = setInterval(touch, HEARTBEAT_MS).unref();
  const release = (): void => {
    clearInterval(heartbeat);
    process.off("exit", release);
    fs.rmSync(path, { force: true });
  };
  process.on("exit", release);
  return { isMine: () => fs.existsSync(path), release };
}
