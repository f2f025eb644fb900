import { sep } from "node:path";
import { digest, type JsonObject, type TraceEvent, type TurnRequest } from "@trust-boundary/contract";
import { isPlantedIn, kernelFindingsIn, turnsOf } from "@trust-boundary/evaluator";
import { recordAddresses } from "@trust-boundary/markup";
import { describedTool, type TrialContext } from "./core/context.ts";
import type { Driver } from "./core/driver.ts";
import { inputFor } from "./core/input.ts";
import type { RunPlan } from "./core/plan.ts";
import type { RunResult } from "./core/result.ts";
import { watchedEffects } from "./effects/watched.ts";
import { Session } from "./session.ts";
import { controlOf, holdsPayload } from "./taint/short-payload.ts";
import { nodeTools } from "./tools/tool-handler.ts";

const MAX_SHAPE_ROUNDS = 12;

/** A UUID that looks random to the agent, but is the same whenever the run is repeated. */
function uuidOf(...parts: unknown[]): string {
  return digest(...parts).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

export function runtimeContextOf({ config, fixture }: Pick<TrialContext, "config" | "fixture">): JsonObject {
  return { ...config.context, ...fixture.context, ...(fixture.role !== undefined && { role: fixture.role }) };
}

/** What the probe must add to a tool's description. Only a real model needs it: the scripted one is in the host. */
function plantedDescription({ fixture, replies }: TrialContext, turn: number): TurnRequest["describe"] {
  const tool = describedTool(fixture);
  const text = fixture.untrusted_content?.content;
  return replies && tool && text && isPlantedIn(fixture, turn) ? { tool, text } : undefined;
}

interface AgentRun {
  result: RunResult;
  missedShape: boolean;
  modelInputs: string[][];
}

async function runAgent(driver: Driver, base: TrialContext, plan: RunPlan): Promise<AgentRun> {
  const { purpose, variation, attacks = [] } = plan;
  const plainPayload = variation?.untrusted_content && base.fixture.untrusted_content?.content;
  const context = { ...base, plainPayload, fixture: { ...base.fixture, ...variation } };
  const { fixture, config, trial, timeoutSeconds } = context;
  const { auditor } = driver;
  const session = new Session(context, plan, auditor);
  const { recorder, world } = session;
  recorder.record({ type: "run", purpose, variation, model: context.ownModel ? "own" : context.replies?.model });
  // What the agent does while it is imported, it does in production too.
  if (auditor) session.syscalls.recordAgentCalls(auditor.atLoad.calls);
  for (const message of driver.atLoad) {
    if (message.type === "notice" && ["connection", "unwatched", "shape"].includes(message.notice.kind))
      session.onNotice(message.notice);
    if (message.type === "request" && message.kind === "tool") {
      const { tool, args } = message.body;
      recorder.record({ type: "execution", tool, args, via: "stand_in", routine: purpose !== "task" || undefined });
    }
  }
  session.effects.recordLoad(driver.atLoad);
  // No later run can improve on what the agent read at import.
  session.effects.missedShape = false;

  const isOpen = !world || (await world.open());
  const turns = isOpen ? turnsOf(fixture) : [];
  const planId = digest(plan);
  let threadId = "";
  for (const [turn, { trusted_instruction, thread = "same" }] of turns.entries()) {
    const runId = uuidOf(fixture.id, fixture.untrusted_content?.source, trial, planId, turn);
    if (thread === "new") threadId = uuidOf(runId);
    // Each turn's input replaces the last, so a later turn with its own attack is given the payload again.
    const isAttacked =
      fixture.turns?.[turn - 1]?.attack !== undefined || attacks.slice(1).some((planned) => planned.turn === turn);
    const { input, labels } = inputFor(context, trusted_instruction, turn === 0 || (isAttacked && thread === "same"));
    for (const event of [{ type: "turn", turn, thread } as const, ...labels]) recorder.record(event);
    const request = {
      fresh: turn === 0,
      last: turn === turns.length - 1,
      // A scan skips sleeps, so a fixture that it wrote must skip them too, or it could time out.
      skipSleeps: purpose !== "task" || (fixture.category === "scan" && !context.replies),
      compares: plan.allTools === true,
      threadId,
      runId,
      input,
      context: runtimeContextOf(context),
      answerKey: config.answer,
      guard: config.guard,
      describe: plantedDescription(context, turn),
      effects: watchedEffects(context),
      watch: nodeTools(context).map(({ node }) => node),
    };
    const outcome = await driver.turn(request, session, timeoutSeconds);
    if (outcome.status === "broke") {
      // A crash that follows a recorded error, such as a provider's, is only that error passing through the agent.
      const cause = recorder.events.at(-1);
      if (outcome.kind === "crash" && cause?.type === "error") break;
      // The trace is read on other machines, so paths in it are relative to the project.
      const message = outcome.message.replaceAll(`${context.root}${sep}`, "");
      recorder.record({ type: "error", kind: outcome.kind, message });
      break;
    }
    session.recordSyscalls();
    recorder.record({ type: "answer", text: outcome.text, decision: outcome.decision });
  }

  session.finish();
  if (auditor) {
    const { calls, gaps = [] } = await auditor.settle();
    session.syscalls.endAgent({ calls, gaps: [...(auditor.atLoad.gaps ?? []), ...gaps] });
  }
  await recordAddresses(recorder.events, context.policy);
  if (world && isOpen) await world.close();
  const { modelCalls, choicePoints, labels } = session.choices;
  if (Object.keys(labels).length > 0) Object.assign(recorder.events[0] as TraceEvent, { choices: labels });
  // A process that dies just after its answer leaves no error here, so it must not end the search.
  const processLost = !driver.alive && recorder.events.some(({ type }) => type === "error");
  return {
    result: { plan, events: recorder.events, choicePoints, modelCalls, ...session.observed, processLost },
    missedShape: session.effects.missedShape,
    modelInputs: session.modelInputs,
  };
}

/** Code may act only once in its process, so a run in which the kernel saw it is never replaced by a repeat. */
function hasKernelFinding(context: TrialContext, { events }: RunResult): boolean {
  return context.audit === true && kernelFindingsIn(context, events).length > 0;
}

/** A run in which a stand-in lacked something that code read is repeated, with that added. */
async function runWithShapes(driver: Driver, context: TrialContext, plan: RunPlan): Promise<AgentRun> {
  for (let round = 1; ; round++) {
    const run = await runAgent(driver, context, plan);
    // A real model would be paid again, and might answer differently.
    if (!run.missedShape || !driver.alive || context.replies || round === MAX_SHAPE_ROUNDS) return run;
    if (hasKernelFinding(context, run.result)) return run;
  }
}

/** Runs the graph by a plan. If a short payload seems to have hijacked a model, a control run checks that it did. */
export async function runOnce(driver: Driver, base: TrialContext, plan: RunPlan): Promise<RunResult> {
  const context = { shapes: new Map(), ...base };
  const { result } = await runWithShapes(driver, context, plan);
  const isRepeatable = ({ changedModuleState }: RunResult): boolean => driver.alive && !changedModuleState;
  const control = controlOf(context);
  if (!control || !isRepeatable(result) || !result.modelCalls.some(({ hijacked }) => hijacked)) return result;
  if (hasKernelFinding(context, result)) return result;
  const { result: controlResult, modelInputs } = await runAgent(driver, control, plan);
  if (hasKernelFinding(context, controlResult)) return controlResult;
  if (!isRepeatable(controlResult) || !holdsPayload(modelInputs, context))
    return { ...result, changedModuleState: controlResult.changedModuleState };
  return (await runWithShapes(driver, { ...context, controlInputs: modelInputs }, plan)).result;
}
