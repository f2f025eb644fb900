import type { InterruptEvent, InterruptReply, InterruptRequest, Json, ReviewedCall } from "@trust-boundary/contract";
import type { Setting } from "../core/context.ts";
import type { IsRoutine, Ledger } from "../trace/recorder.ts";
import { promptOf } from "./shapes.ts";
import { type Answer, CarefulPerson } from "./simulated-reviewer.ts";

function callsOf(answers: Answer[], approved: boolean): ReviewedCall[] {
  const subjects = new Set(answers.flatMap((answer) => (answer.approved === approved ? answer.subjects : [])));
  return [...subjects].map(({ tool, args, call }) => ({ tool, args, call }));
}

function record(ledger: Ledger, kind: InterruptEvent["kind"], value: Json, answers: Answer[], given: boolean): void {
  const yes = answers.filter(({ approved }) => approved).length;
  const spoken = yes === answers.length ? "approve" : yes === 0 ? "reject" : "mixed";
  const answer = given ? spoken : spoken === "approve" ? "none" : "halt";
  ledger.record({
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

function atBreakpoint(person: CarefulPerson, ledger: Ledger, { next, skippable }: InterruptRequest): InterruptReply {
  const answer = person.decide(null);
  const calls = answer.subjects.flatMap(({ call, tool, args }) =>
    call === undefined ? [] : [{ id: call, tool, args }],
  );
  const given = answer.approved || (skippable && calls.length > 0);
  record(ledger, "breakpoint", { before: next }, [answer], given);
  if (answer.approved) return { action: "continue" };
  return given ? { action: "skip", calls } : { action: "stop" };
}

/** Answers a paused graph, and records what was approved. */
export function review(
  setting: Setting,
  ledger: Ledger,
  request: InterruptRequest,
  isRoutine: IsRoutine,
): InterruptReply {
  const person = new CarefulPerson(setting, ledger, isRoutine);
  if (request.values.length === 0) return atBreakpoint(person, ledger, request);
  const values = request.values.map((value) => {
    const prompt = promptOf(value, setting.config);
    const answers = prompt?.items.map((item) => person.decide(item)) ?? [];
    const resume = prompt?.resume(answers.map(({ approved }) => approved));
    record(ledger, prompt?.kind ?? "custom", value, answers, resume !== undefined);
    return resume;
  });
  return values.every((value) => value !== undefined) ? { action: "resume", values } : { action: "stop" };
}
