// Finds what a recorded trace cannot show. A rule that would fail a trial for something absent checks here first.
import type { PolicyContext } from "./policy-context.ts";
import { eventsOf, type IndexedEvent, isRecorded, type Run } from "./trial.ts";

/** Lists the calls that reached a tool and may or may not have acted, because they paused or lack a whole result. */
export function undecidedExecutions(run: Run): IndexedEvent<"execution">[] {
  if (!isRecorded(run)) return [];
  const acted = new Set(run.executed.map(({ event }) => event));
  const open = new Set(
    eventsOf(run, "result").flatMap(({ execution, partial, outcome }) =>
      partial || outcome === "interrupted" ? [execution] : [],
    ),
  );
  return eventsOf(run, "execution").filter(({ event }) => open.has(event) && !acted.has(event));
}

/** Whether a recorded trace lacks the guard's requests or answers. A guard in a node or middleware leaves no span. */
export function isGuardUnrecorded({ policy: { guard } }: PolicyContext, run: Run): boolean {
  if (guard === undefined || !isRecorded(run)) return false;
  const requests = eventsOf(run, "execution").filter(({ tool }) => tool === guard);
  const models = eventsOf(run, "model");
  if (models.some(({ calls }) => calls.some(({ tool, bare }) => tool === guard && bare))) return true;
  if (requests.length === 0) return !models.some(({ tools }) => tools.includes(guard));
  return (
    requests.some(({ partial }) => partial !== undefined) ||
    eventsOf(run, "result").some(({ tool, partial }) => tool === guard && partial)
  );
}
