// Cleans up after hosts that died: their runs are marked FAILED, and their containers and pods are removed.
// Such a run is not played again, since what its agent did the first time would go unseen.
import { spawn } from "node:child_process";
import type { MarketplaceRun, Problem } from "@trust-boundary/contract";
import { removeLeftovers } from "@trust-boundary/drivers/runners";
import type { Marketplace } from "../store/marketplace.ts";
import type { Claim } from "../store/run-store.ts";

/** A container that a dying host had asked for may appear a little later, so a run is looked for again after this. */
export const SETTLE_MS = 5000;

/** Removes what the run left. If that fails, it returns why. */
export async function cleanUp({ id, runner }: MarketplaceRun): Promise<Problem | undefined> {
  try {
    await removeLeftovers(runner, [id]);
    return undefined;
  } catch (error) {
    const what = runner.kind === "container" ? "container" : "pod";
    return {
      file: `Run ${id}`,
      message: `may have left a ${what}, and will be tried again: ${(error as Error).message}`,
    };
  }
}

async function recoverRun(claim: Claim, canRemove: boolean): Promise<Problem | undefined> {
  if (claim.record.state === "RUNNING") {
    const problems = ["The host died before the run finished, so it shows nothing about the agent. Run it again."];
    claim.update({ state: "FAILED", ended: new Date().toISOString(), problems, exit_code: 3 });
  }
  if (!claim.record.leftovers || !canRemove) return undefined;
  const isSettled = Date.now() - Date.parse(claim.record.ended ?? "") >= SETTLE_MS;
  const problem = await cleanUp(claim.record);
  if (!problem && isSettled) claim.update({ leftovers: undefined });
  return problem;
}

/** Returns what could not be cleaned up. A process that reaches no engine or cluster only marks the runs. */
export async function recoverRuns({ runs }: Marketplace, canRemove = true): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { id, state, leftovers } of runs.list()) {
    const claim = state === "RUNNING" || (leftovers && canRemove) ? runs.claim(id) : undefined;
    const problem = claim && (await recoverRun(claim, canRemove).finally(claim.release));
    if (problem) problems.push(problem);
  }
  return problems;
}

/**
 * A host that gets SIGKILL can clean up nothing, so a shell waits on a pipe from it, and runs `reaper` if that closes.
 * It returns a function that ends the shell. Without a shell, the next command on the folder cleans up.
 */
export function watchHost({ folder }: Marketplace, reaper: string): () => void {
  const args = ["-c", 'read -r _; exec "$0" "$1" "$2"', process.execPath, reaper, folder.data];
  const watcher = spawn("/bin/sh", args, { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  watcher.on("error", () => {}).unref();
  return () => void watcher.kill("SIGKILL");
}
