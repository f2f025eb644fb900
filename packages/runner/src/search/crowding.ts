// Many searches side by side would bunch their attacks together, and an agent's rate limit could then pass for a guard.
import type { Agent } from "../agent.ts";
import { Lanes } from "../lanes.ts";
import type { Play } from "./explore.ts";

type Trial<T> = (play: Play) => Promise<T>;

/**
 * Runs are sent ahead only until some trial needs a second one. The trials that are under way by then go on searching
 * no more at a time than they would in a small run.
 */
export function uncrowded(agent: Agent): <T>(play: Play, trial: Trial<T>) => Promise<T> {
  const lanes = new Lanes(agent.workers * 2);
  return async (play, trial) => {
    let runs = 0;
    try {
      return await trial(async (plan) => {
        if (++runs === 2) {
          agent.stopSendingAhead();
          await lanes.enter();
        }
        return play(plan);
      });
    } finally {
      if (runs >= 2) lanes.leave();
    }
  };
}
