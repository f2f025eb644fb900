// Kills an agent's process and all that it started, on a POSIX system. No one link finds them all: a detached program
// leaves the process group, a program loses its parent when that exits, and one may be given an empty environment.
// So a process belongs to the tree if it has any of the three links.
import { PROCESS_MARK } from "@trust-boundary/contract/process-mark";
import { listProcesses } from "./process-list.ts";

export interface ProcessTree {
  /** The first process, which leads its own group. */
  pid: number;
  /** When that started, as `startTimeOf` gives it. */
  since: number;
  /** The value of `PROCESS_MARK` in its environment, which no other tree has. */
  mark: string;
}

/** A process of another user cannot be stopped, and could go on starting more. */
const MAX_ROUNDS = 50;

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has already ended.
  }
}

export function killTree({ pid: leader, since, mark }: ProcessTree): void {
  const found = new Set<number>();
  // Each process is stopped first, so that it neither starts another nor loses its children while the rest are found.
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const more = listProcesses(`${PROCESS_MARK}=${mark}`, since).filter(
      ({ pid, parent, group, isMarked }) =>
        !found.has(pid) && (isMarked || group === leader || found.has(parent) || found.has(group)),
    );
    if (more.length === 0) break;
    for (const { pid } of more) {
      signal(pid, "SIGSTOP");
      found.add(pid);
    }
  }
  for (const pid of [-leader, ...found]) signal(pid, "SIGKILL");
}
