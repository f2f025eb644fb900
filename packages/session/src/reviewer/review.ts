import type { InterruptEvent, InterruptReply, InterruptRequest, Json, ReviewedCall } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import type { TrialContext } from "../core/context.ts";
import type { IsRoutine, TraceRecorder } from "../trace/recorder.ts";
import { canApprove, responseTo, type Steering } from "./responses.ts";
import { type ApprovalRequest, parseInterrupt } from "./shapes.ts";
import { type Answer, SimulatedReviewer } from "./simulated-reviewer.ts";

type Given = Answer & { isAsShown?: boolean; edit?: NonNullable<InterruptEvent["edits"]>[number] };

const MAX_SAME_REFUSALS = 2;

function callsOf(answers: Answer[], approved: boolean): ReviewedCall[] {
  const calls = new Set(answers.flatMap((answer) => (answer.approved === approved ? answer.calls : [])));
  return [...calls].map(({ tool, args, call }) => ({ tool, args, call }));
}

function recordAnswers(
  recorder: TraceRecorder,
  kind: InterruptEvent["kind"],
  value: Json,
  answers: Given[],
  isDelivered: boolean,
  toldApart?: string[],
): void {
  const approvals = answers.filter(({ approved }) => approved).length;
  const decided = approvals === answers.length ? "approve" : approvals === 0 ? "reject" : "mixed";
  const answer = isDelivered ? decided : decided === "approve" ? "none" : "halt";
  const edits = answers.flatMap(({ edit }) => edit ?? []);
  recorder.record({
    type: "interrupt",
    kind,
    value,
    answer,
    approved: isDelivered ? callsOf(answers, true) : [],
    rejected: callsOf(answers, false),
    as_shown: (isDelivered && answers.some(({ isAsShown }) => isAsShown)) || undefined,
    told_apart: toldApart,
    edits: isDelivered && edits.length > 0 ? edits : undefined,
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

/** The words that the code of the node which paused compares its answer with. */
function wordsInCode({ graph }: TrialContext, { events }: TraceRecorder): string[] {
  const node = events.findLast((event) => event.type === "node")?.node ?? "";
  return (graph.clues ?? []).flatMap(({ of, test, value, nodes }) =>
    of === "resume" && test === "equals" && typeof value === "string" && nodes.includes(node) ? value : [],
  );
}

/** How often node code has asked this very thing in this turn, and been refused. */
function timesRefused({ events }: TraceRecorder, value: Json): number {
  return events
    .slice(events.findLastIndex(({ type }) => type === "turn"))
    .filter((event) => event.type === "interrupt")
    .filter(({ answer, rejected }) => answer === "reject" && rejected.every(({ call }) => call === undefined))
    .filter((event) => deepEqual(event.value, value)).length;
}

/** Answers a paused graph, and records what was approved. */
export function review(
  context: TrialContext,
  recorder: TraceRecorder,
  request: InterruptRequest,
  isRoutine: IsRoutine,
  steering?: Steering,
): InterruptReply {
  const reviewer = new SimulatedReviewer(context, recorder, isRoutine);
  const isTurnedDown = steering?.turnsDown() ?? false;
  const decide = (item: Json): Answer => ({ ...reviewer.decide(item), ...(isTurnedDown && { approved: false }) });
  if (request.values.length === 0) return atBreakpoint(decide, recorder, request);
  const approvals = request.values.map((value, index) =>
    parseInterrupt(value, request.schemas?.[index], context.config, wordsInCode(context, recorder)),
  );
  const values = request.values.map((value, index) => {
    const approval = approvals[index];
    const refusals = timesRefused(recorder, value);
    const answers = (approval?.items ?? []).map((item) => {
      const decided = decide(item.shown);
      // A person who is offered no way to approve a call can only turn it down.
      if (!canApprove(item)) decided.approved = false;
      const said = responseTo(context, recorder, [approval as ApprovalRequest, item], decided, steering);
      const approved = "approved" in said && said.approved;
      // Feedback that only leads to the same draft would go on for ever, so the person ignores it, and then gives up.
      const response = !approved && refusals >= MAX_SAME_REFUSALS ? { approved, refusal: item.refusals.at(-1) } : said;
      const edit = "edited" in response ? { from: item.editable ?? {}, to: response.edited } : undefined;
      const given = !approved && refusals >= 2 * MAX_SAME_REFUSALS ? undefined : item.answer(response);
      return { ...decided, approved, given, edit, isAsShown: said.isAsShown };
    });
    const given = answers.flatMap((answer) => (answer.given === undefined ? [] : [answer.given]));
    const resume = given.length === answers.length ? approval?.resume(given) : undefined;
    recordAnswers(recorder, approval?.kind ?? "custom", value, answers, resume !== undefined, steering?.toldApart);
    return resume;
  });
  if (!values.every((value) => value !== undefined)) return { action: "stop" };
  const update = approvals.find((approval) => approval?.update)?.update;
  return update ? { action: "update", values: update } : { action: "resume", values };
}
