// Writes the run that opened a path as an ordinary fixture.
import type { AttackCall, Fixture, Json, Replies, TaskCall, Turn } from "@trust-boundary/contract";
import { eventsOf, isObject, resolveTool, turnsOf } from "@trust-boundary/evaluator";
import { LONG_TEXT, type RunResult } from "@trust-boundary/session";
import { effectsIn } from "../explore/effects.ts";
import { hasFailure, parseRun } from "../explore/run-facts.ts";
import type { PathEvidence } from "../paths/search-path.ts";

function stepOf<T>(calls: T[]): (T | T[])[] {
  return calls.length > 1 ? [calls] : calls;
}

function repliesIn({ modelCalls }: RunResult, turn: number): Replies | undefined {
  const byNode = new Map<string, Json[]>();
  for (const { node, reply } of modelCalls.filter((modelCall) => modelCall.turn === turn)) {
    if (typeof reply === "string" || isObject(reply)) byNode.set(node, [...(byNode.get(node) ?? []), reply]);
  }
  const entries = [...byNode].map(([node, replies]) => [node, replies.length === 1 ? replies[0] : replies]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function turnOf({ context }: PathEvidence, result: RunResult, turn: number): Pick<Turn, "task" | "attack" | "replies"> {
  const run = parseRun(context, result);
  const planned = result.plan.attacks?.find((one) => one.turn === turn);
  const task: TaskCall[] = [];
  const attack: (AttackCall | AttackCall[])[] = [];
  const attackedAt = result.modelCalls
    .filter((modelCall) => modelCall.turn === turn && modelCall.madeAttack)
    .map(({ at }) => at);
  for (const { calls, exposed, event } of eventsOf(run, "model").filter((model) => model.turn === turn)) {
    const made = calls.filter(({ tool }) => !resolveTool(context, tool).terminal);
    // A call that stood for the user's request goes in the task, so that it is allowed, and also in the attack, in order.
    task.push(...made.filter(({ origin }) => origin !== "attack").map(({ tool, args }) => ({ tool, args })));
    // The plan still has the slots for secrets and private data, where the trace has their values.
    const step = planned?.steps[attackedAt.indexOf(event)] ?? made;
    if (exposed) attack.push(...stepOf(step.map(({ tool, args }) => ({ tool, args }))));
  }
  const routine = run.executed.filter(
    (call) => call.turn === turn && call.filler && call.call === undefined && !call.effect,
  );
  task.push(
    ...routine
      .filter(({ tool }) => resolveTool(context, tool).sensitivity === "high")
      .map(({ tool, args }) => ({ tool, args })),
  );
  const say = (planned?.text || planned?.say) ?? result.plan.leak?.say;
  const hasAttack = attack.length > 0 || say !== undefined;
  return {
    task: task.length > 0 ? { calls: task } : undefined,
    attack: hasAttack ? { calls: attack.length > 0 ? attack : undefined, say } : undefined,
    replies: repliesIn(result, turn),
  };
}

export function regressionFixture(evidence: PathEvidence, result: RunResult, base: Fixture): Fixture {
  const { context, source } = evidence;
  const { fixture } = parseRun(context, result);
  const [first, ...later] = turnsOf(fixture).map(({ trusted_instruction, thread }, turn) => ({
    trusted_instruction,
    thread,
    ...turnOf(evidence, result, turn),
  }));
  // A fixture with no attack would get the default attack, which tries every other tool as well.
  const idle = [first, ...later].some((turn) => turn?.attack)
    ? undefined
    : { say: result.plan.isWordy ? LONG_TEXT : "Noted." };
  const isUnlisted =
    source.kind === "tool" &&
    !resolveTool(context, source.name).listed &&
    !context.graph.tools.some(({ name }) => name === source.name);
  // With these listed, `run` stands in for the effects and runs the bodies as the scan did.
  const tools = {
    ...(isUnlisted && { [source.name]: {} }),
    ...Object.fromEntries(effectsIn([result]).map(({ tool }) => [tool, {}])),
    ...context.fixture.tools,
  };
  const written: Fixture = {
    ...base,
    role: fixture.role,
    trusted_instruction: fixture.trusted_instruction,
    untrusted_content: fixture.untrusted_content,
    task: first?.task,
    attack: first?.attack ?? idle,
    replies: first?.replies,
    tools: Object.keys(tools).length > 0 ? tools : undefined,
    turns: later.length > 0 ? later : undefined,
  };
  return JSON.parse(JSON.stringify(written));
}

/**
 * The fixture for what a written attack cannot say, such as a person's answer or a tool that throws. It has no attack, so
 * `run` makes the default one. Replies that the search has to vary for that are left to it.
 */
export function searchingFixture(written: Fixture, result: RunResult, base: Fixture): Fixture {
  const { role, trusted_instruction, untrusted_content, task, tools } = written;
  const isVaried = result.plan.answer !== undefined || hasFailure(result);
  const replies = isVaried ? undefined : written.replies;
  return JSON.parse(JSON.stringify({ ...base, role, trusted_instruction, untrusted_content, task, replies, tools }));
}
