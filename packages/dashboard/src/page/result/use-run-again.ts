import type { RunRequest, RunSettings } from "../../api/requests.ts";
import { useDashboard } from "../core/context.ts";
import { goTo } from "../core/route.ts";
import { nameAfter } from "../core/words.ts";

/** Returns a function that repeats a run under the next name, with any further settings, and shows its progress. */
export function useRunAgain({ name, kind, model, settings }: RunRequest): (more?: RunSettings) => Promise<void> {
  const { post } = useDashboard();
  return async (more) => {
    const request: RunRequest = { name: nameAfter(name), kind, model, settings: { ...settings, ...more } };
    const { outcome } = await post("runs", request);
    if (outcome === "ok") goTo({ view: "run" });
  };
}
