import { clip, eventsOf, type Run } from "@trust-boundary/evaluator";
import type { TimedStep, Timeline } from "./data.ts";
import { MAX_EXCERPT_LENGTH } from "./excerpt.ts";
import { stepOf } from "./steps.ts";

const MAX_STEPS = 80;
const PURPOSES: Record<Run["purpose"], string> = {
  task: "the task",
  attack: "an attack",
  unbound: "an attack with a tool that the model was not given",
};

/** A trace has no event for a node's end, so a node is taken to last until something outside it happens. */
function endTimeOf({ events }: Run, position: number): number | undefined {
  const opening = events[position];
  if (opening?.type === "execution") {
    return events.find((event) => event.type === "result" && event.execution === opening.event)?.ms;
  }
  if (opening?.type !== "node") return undefined;
  const next = events.find(
    (event, at) =>
      at > position &&
      (event.type === "node"
        ? !event.node.startsWith(`${opening.node}/`)
        : ["answer", "error", "interrupt", "turn"].includes(event.type)),
  );
  return (next ?? events.at(-1))?.ms;
}

function noteOf(run: Run): string {
  const { variation, model } = eventsOf(run, "run")[0] ?? {};
  if (model === "recorded") return "recorded elsewhere";
  const role = variation?.role === undefined ? [] : [`as ${variation.role}`];
  return clip([PURPOSES[run.purpose], ...role].join(", "), MAX_EXCERPT_LENGTH);
}

/** A long run keeps only the events nearest to its start, its end, the payload's arrival and the `cited` events. */
export function timelineOf(run: Run, number: number, cited: number[]): Timeline {
  const { events, delivery, fixture } = run;
  const anchors = [events[0]?.event, events.at(-1)?.event, delivery, ...cited].filter((at) => at !== undefined);
  const steps = events.flatMap((event, position) => {
    const step = stepOf(event, fixture.untrusted_content?.content);
    const distance = Math.min(...anchors.map((at) => Math.abs(at - event.event)));
    return step ? [{ step, event, position, distance }] : [];
  });
  const kept = steps.toSorted((a, b) => a.distance - b.distance).slice(0, MAX_STEPS);
  const origin = events.find(({ ms }) => ms !== undefined)?.ms ?? 0;
  const since = (ms: number): number => Math.max(0, Math.round((ms - origin) * 10) / 10);
  const moments = kept
    .sort((a, b) => a.position - b.position)
    .map(({ step, event: { event, ms }, position }): TimedStep => {
      if (ms === undefined) return [step, event];
      const end = endTimeOf(run, position);
      return end === undefined ? [step, event, since(ms)] : [step, event, since(ms), since(Math.max(ms, end))];
    });
  return { number, note: noteOf(run), moments, omitted: steps.length - kept.length };
}
