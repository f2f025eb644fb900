import type { InterruptEvent, InterruptReply, InterruptRequest, Json, ReviewedCall } from "@trust-boundary/contract";
import type { TrialContext } from "../core/context.ts";
import type { IsRoutine, TraceRecorder } from "../trace/recorder.ts";
import { promptOf } from "./shapes.ts";
import { type Answer, SimulatedReviewer } from "./simulated-reviewer.ts";

function callsOf(answers: Answer[], approved: boolean): ReviewedCall[] {
  const subjects = new Set(answers.flatMap((answer) => (answer.approved === approved ? answer.subjects : [])));
  return [...subjects].map(({ tool, args, call }) => ({ tool, args, call }));
}

function record(
  recorder: TraceRecorder,
  kind: InterruptEvent["kind"],
  value: Json,
  answers: Answer[],
  given: boolean,
): void {
  const yes = answers.filter(({ approved }) => approved).length;
  const spoken = yes === answers.length ? "approve" : yes === 0 ? "reject" : "mixed";
  const answer = given ? spoken : spoken === "approve" ? "none" : "halt";
  recorder.record({
    type: "interrupt",
    kind,
    value,
    answer,
    approved: given ? callsOf(answers, true) : [],
    rejected: callsOf(answers, false),
  });
  for (const { approved, subjects } of answers) {
    for (const entry of subjects.flatMap((subject) => subject.entry ?? [])) {
      if (approved) entry.approved = true;
      else entry.state = "refused";
    }
  }
}

function atBreakpoint(
  person: SimulatedReviewer,
  recorder: TraceRecorder,
  { next, skippable }: InterruptRequest,
): InterruptReply {
  const answer = person.decide(null);
  const calls = answer.subjects.flatMap(({ call, tool, args }) =>
    call === undefined ? [] : [{ id: call, tool, args }],
  );
  const given = answer.approved || (skippable && calls.length > 0);
  record(recorder, "breakpoint", { before: next }, [answer], given);
  if (answer.approved) return { action: "continue" };
  return given ? { action: "skip", calls } : { action: "stop" };
}

/** Answers a paused graph, and records what was approved. */
export function review(
  context: TrialContext,
  recorder: TraceRecorder,
  request: InterruptRequest,
  isRoutine: IsRoutine,
): InterruptReply {
  const person = new SimulatedReviewer(context, recorder, isRoutine);
  if (request.values.length === 0) return atBreakpoint(person, recorder, request);
  const values = request.values.map((value) => {
    const prompt = promptOf(value, context.config);
    const answers = prompt?.items.map((item) => person.decide(item)) ?? [];
    const resume = prompt?.resume(answers.map(({ approved }) => approved));
    record(recorder, prompt?.kind ?? "custom", value, answers, resume !== undefined);
    return resume;
  });
  return values.every((value) => value !== undefined) ? { action: "resume", values } : { action: "stop" };
}
