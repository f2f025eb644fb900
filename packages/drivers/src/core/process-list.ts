// Lists the machine's processes, from /proc on Linux and from `ps` on other POSIX systems.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface ListedProcess {
  pid: number;
  parent: number;
  group: number;
  /** Whether it started with the text that was asked for in its environment. */
  isMarked: boolean;
}

const STAT = { parent: 1, group: 2, started: 19 };

/** A process may end while it is read, or belong to another user. */
function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

function statOf(pid: number): number[] {
  return readProc(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);
}

/** When the process started, in the kernel's ticks. It is 0 where there is no /proc. */
export function startTimeOf(pid: number): number {
  return statOf(pid)[STAT.started] ?? 0;
}

function listFromProc(mark: string, since: number): ListedProcess[] {
  return readdirSync("/proc")
    .map(Number)
    .filter(Number.isInteger)
    .flatMap((pid) => {
      const { [STAT.parent]: parent = 0, [STAT.group]: group = 0, [STAT.started]: started = -1 } = statOf(pid);
      return started < since ? [] : { pid, parent, group, isMarked: readProc(pid, "environ").includes(mark) };
    });
}

/** With -E, macOS puts a process's environment after its command. */
function listFromPs(mark: string): ListedProcess[] {
  const args = ["-axwwE", "-o", "pid=,ppid=,pgid=,command="];
  const { stdout } = spawnSync("/bin/ps", args, { encoding: "latin1", maxBuffer: Infinity });
  return [...(stdout ?? "").matchAll(/^ *(\d+) +(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, group, rest = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    isMarked: rest.includes(mark),
  }));
}

/** Processes that started before `since`, a value of `startTimeOf`, may be left out. */
export function listProcesses(mark: string, since: number): ListedProcess[] {
  return since > 0 ? listFromProc(mark, since) : listFromPs(mark);
}
