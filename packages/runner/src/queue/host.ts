import type { Problem } from "@trust-boundary/contract";
import type { LocalPlayer, Player } from "../player.ts";
import type { Prepared } from "../prepare.ts";
import type { RunOptions } from "../run.ts";

export async function queuePlayer(
  _local: LocalPlayer,
  _prepared: Prepared,
  _options: RunOptions,
  _warn: (problem: Problem) => void,
): Promise<Player> {
  throw new Error("Not built.");
}
