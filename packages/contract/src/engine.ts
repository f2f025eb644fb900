// V8's settings for a large run. They change how fast code runs, and nothing that it does.
import { setFlagsFromString } from "node:v8";

/** The number of trials from which a run is large. */
export const BULK = 1000;

export function tuneForBulk(): void {
  // Node 20 has no tier between slow code and fully optimised code, and waits long before it moves up.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=20000");
  // While modules load, V8 learns to put objects in the old generation, where each run's garbage would then pile up.
  setFlagsFromString("--no-allocation-site-pretenuring");
}

export function tuneHost(): void {
  tuneForBulk();
  // The host has much code and little of it is hot, so inlining takes more time from the workers than it saves.
  setFlagsFromString("--no-turbo-inlining");
}
