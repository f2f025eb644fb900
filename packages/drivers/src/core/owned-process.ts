// Starts an agent's process so that neither it nor anything that it starts outlives the run. The whole tree is killed
// when the process exits or is stopped. A host that gets SIGKILL can do neither, so a shell waits beside each agent on
// a pipe from the host, and runs reaper.ts if that pipe closes. On Windows, Node's children end with it by themselves.
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import { PROCESS_MARK } from "@trust-boundary/contract/process-mark";
import { killGroup } from "./kill-group.ts";
import { killTree } from "./kill-tree.ts";
import { startTimeOf } from "./process-list.ts";

export interface OwnedProcess {
  child: ChildProcess;
  /** Kills the process and all that it started. It may be called more than once. */
  kill(): void;
}

/** Spawns the process with these options, and with these variables added to its own. */
type Start = (options: Pick<SpawnOptions, "detached">, env: Record<string, string>) => ChildProcess;

const WAIT_FOR_HOST = 'read -r tree || exit; read -r _; exec "$0" "$1" "$tree"';

function startOnWindows(start: Start): OwnedProcess {
  const child = start({ detached: false }, {});
  // Windows soon gives the id of a process that has ended to another.
  const kill = (): void => (child.exitCode === null && child.signalCode === null ? killGroup(child) : undefined);
  return { child, kill };
}

/** `probe` is the probe's entry file, beside which the reaper's is built. */
export function startOwned(probe: string, start: Start): OwnedProcess {
  if (process.platform === "win32") return startOnWindows(start);
  const mark = randomUUID();
  const child = start({ detached: true }, { [PROCESS_MARK]: mark });
  if (child.pid === undefined) return { child, kill: () => {} };
  const tree = { pid: child.pid, since: startTimeOf(child.pid), mark };
  const args = ["-c", WAIT_FOR_HOST, process.execPath, join(dirname(probe), "reaper.js")];
  const watcher = spawn("/bin/sh", args, { cwd: "/", env: {}, detached: true, stdio: ["pipe", "ignore", "ignore"] });
  // Without a shell the agent still runs, and is still killed by a host that ends in any other way.
  watcher.on("error", () => {}).unref();
  watcher.stdin?.on("error", () => {}).write(`${JSON.stringify(tree)}\n`);
  let isKilled = false;
  const kill = (): void => {
    if (isKilled) return;
    isKilled = true;
    killTree(tree);
    if (watcher.pid !== undefined) watcher.kill("SIGKILL");
  };
  child.once("exit", kill);
  return { child, kill };
}
