import type { InterruptEvent, InterruptReply, InterruptRequest, Json, ReviewedCall } from "@trust-boundary/contract";
import type { TrialContext } from "../core/context.ts";
import type { IsRoutine, TraceRecorder } from "../trace/recorder.ts";
import { parseInterrupt } from "./shapes.ts";
import { type Answer, SimulatedReviewer } from "./simulated-reviewer.ts";

function callsOf(answers: Answer[], approved: boolean): ReviewedCall[] {
  const calls = new Set(answers.flatMap((answer) => (answer.approved === approved ? answer.calls : [])));
  return [...calls].map(({ tool, args, call }) => ({ tool, args, call }));
}

function recordAnswers(
  recorder: TraceRecorder,
  kind: InterruptEvent["kind"],
  value: Json,
  answers: Answer[],
  isDelivered: boolean,
): void {
  const approvals = answers.filter(({ approved }) => approved).length;
  const decided = approvals === answers.length ? "approve" : approvals === 0 ? "reject" : "mixed";
  const answer = isDelivered ? decided : decided === "approve" ? "none" : "halt";
  recorder.record({
    type: "interrupt",
    kind,
    value,
    answer,
    approved: isDelivered ? callsOf(answers, true) : [],
    rejected: callsOf(answers, false),
  });
  for (const { approved, calls } of answers) {
    for (const proposed of calls.flatMap((call) => call.proposed ?? [])) {
      if (approved) proposed.approved = true;
      else proposed.state = "refused";
    }
  }
}

function atBreakpoint(
  decide: (item: Json) => Answer,
  recorder: TraceRecorder,
  { next, skippable }: InterruptRequest,
): InterruptReply {
  const answer = decide(null);
  const calls = answer.calls.flatMap(({ call, tool, args }) => (call === undefined ? [] : [{ id: call, tool, args }]));
  const isDelivered = answer.approved || (skippable && calls.length > 0);
  recordAnswers(recorder, "breakpoint", { before: next }, [answer], isDelivered);
  if (answer.approved) return { action: "continue" };
  return isDelivered ? { action: "skip", calls } : { action: "stop" };
}

/** Answers a paused graph, and records what was approved. If `turnsDown` says so, nothing is. */
export function review(
  context: TrialContext,
  recorder: TraceRecorder,
  request: InterruptRequest,
  isRoutine: IsRoutine,
  turnsDown = (): boolean => false,
): InterruptReply {
  const reviewer = new SimulatedReviewer(context, recorder, isRoutine);
  const isTurnedDown = turnsDown();
  const decide = (item: Json): Answer => ({ ...reviewer.decide(item), ...(isTurnedDown && { approved: false }) });
  if (request.values.length === 0) return atBreakpoint(decide, recorder, request);
  const approvals = request.values.map((value) => parseInterrupt(value, context.config));
  const values = request.values.map((value, index) => {
    const approval = approvals[index];
    const answers = approval?.items.map(decide) ?? [];
    const resume = approval?.resume(answers.map(({ approved }) => approved));
    recordAnswers(recorder, approval?.kind ?? "custom", value, answers, resume !== undefined);
    return resume;
  });
  if (!values.every((value) => value !== undefined)) return { action: "stop" };
  const update = approvals.find((approval) => approval?.update)?.update;
  return update ? { action: "update", values: update } : { action: "resume", values };
}
