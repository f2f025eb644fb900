// The process of one job. It takes one order from the server, reports as it goes, and exits.
import { type Commands, performJob } from "./perform.ts";
import { problemsOf } from "./problems.ts";
import type { JobMessage, JobOrder } from "./protocol.ts";

/** How long a stopped job may take to wind up. A run that is already sealed needs a moment to write its record. */
const WIND_UP_MS = 1500;

function send(message: JobMessage, then: () => void = () => {}): void {
  if (process.connected) process.send?.(message, then);
  else then();
}

export function serveJob(commands: Commands): void {
  // The channel may have closed while this code was loading.
  if (!process.connected) process.exit(1);
  const stopped = new AbortController();
  // The agent's processes are stopped by `exit` listeners, so every way out must end in `process.exit`.
  const stop = (): void => {
    stopped.abort();
    setTimeout(() => process.exit(1), WIND_UP_MS);
  };
  // The channel closes when the server cancels the job, and also when the server is killed.
  for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, stop);
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  process.once("message", async (order: JobOrder) => {
    try {
      await performJob(order, commands, send, stopped.signal);
      send({ type: "end", problems: [] }, () => process.exit(0));
    } catch (error) {
      if (stopped.signal.aborted) process.exit(1);
      send({ type: "end", problems: problemsOf(error) }, () => process.exit(1));
    }
  });
}
