import { type ChildProcess, spawnSync } from "node:child_process";

/** Kills a child that was spawned with `detached`, and every process that it started. */
export function killGroup({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  try {
    if (process.platform === "win32") spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    else process.kill(-pid, "SIGKILL");
  } catch {
    // The group has already ended.
  }
}
