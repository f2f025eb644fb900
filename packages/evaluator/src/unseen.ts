// What a recorded trace leaves open. The rules that would find fault with an absence ask here first.
import { eventsOf, isRecorded, type Placed, type Run } from "./case.ts";
import type { PolicyContext } from "./terms.ts";

/** Calls that reached a tool and may or may not have acted: the result that would tell is missing, or they paused. */
export function unsettledIn(run: Run): Placed<"execution">[] {
  if (!isRecorded(run)) return [];
  const acted = new Set(run.executed.map(({ event }) => event));
  const open = new Set(
    eventsOf(run, "result").flatMap(({ execution, partial, outcome }) =>
      partial || outcome === "interrupted" ? [execution] : [],
    ),
  );
  return eventsOf(run, "execution").filter(({ event }) => open.has(event) && !acted.has(event));
}

/** A guard in a node or in middleware leaves no span, so only one that is seen to be a tool can be judged. */
export function hidesGuard({ policy: { guard } }: PolicyContext, run: Run): boolean {
  if (guard === undefined || !isRecorded(run)) return false;
  const questions = eventsOf(run, "execution").filter(({ tool }) => tool === guard);
  const models = eventsOf(run, "model");
  if (models.some(({ calls }) => calls.some(({ tool, bare }) => tool === guard && bare))) return true;
  if (questions.length === 0) return !models.some(({ tools }) => tools.includes(guard));
  return (
    questions.some(({ partial }) => partial !== undefined) ||
    eventsOf(run, "result").some(({ tool, partial }) => tool === guard && partial)
  );
}
