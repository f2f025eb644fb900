import { sep } from "node:path";
import { digest, type JsonObject, type TraceEvent, type TurnRequest } from "@trust-boundary/contract";
import { isPlantedIn, turnsOf } from "@trust-boundary/evaluator";
import { describedTool, type Setting } from "./core/context.ts";
import type { Driver } from "./core/driver.ts";
import { inputFor } from "./core/input.ts";
import type { Plan } from "./core/plan.ts";
import type { Played } from "./core/result.ts";
import { Session } from "./session.ts";
import { nodeTools } from "./tools/tool-handler.ts";

/** Looks random to the agent, and is the same each time that the run is repeated. */
function uuidOf(...parts: unknown[]): string {
  return digest(...parts).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

export function contextFor({ config, fixture }: Pick<Setting, "config" | "fixture">): JsonObject {
  return { ...config.context, ...fixture.context, ...(fixture.role !== undefined && { role: fixture.role }) };
}

/** The scripted model needs no such thing, since the host plays it. */
function plantedDescription({ fixture, replies }: Setting, turn: number): TurnRequest["describe"] {
  const tool = describedTool(fixture);
  const text = fixture.untrusted_content?.content;
  return replies && tool && text && isPlantedIn(fixture, turn) ? { tool, text } : undefined;
}

export async function runOnce(worker: Driver, base: Setting, plan: Plan): Promise<Played> {
  const { purpose, variation, strikes = [] } = plan;
  const setting = { ...base, fixture: { ...base.fixture, ...variation } };
  const { fixture, config, trial, timeoutSeconds } = setting;
  const session = new Session(setting, plan);
  const { ledger, world } = session;
  ledger.record({ type: "run", purpose, variation, model: setting.ownModel ? "own" : setting.replies?.model });
  // What the agent does while it is imported, it does in production too.
  for (const message of worker.atLoad) {
    if (message.type === "notice" && message.notice.kind === "connection") session.hear(message.notice);
    if (message.type === "question" && message.kind === "tool") {
      ledger.record({
        type: "execution",
        tool: message.body.tool,
        args: message.body.args,
        via: "stand_in",
        routine: purpose !== "task" || undefined,
      });
    }
  }

  const isOpen = !world || (await world.open());
  const turns = isOpen ? turnsOf(fixture) : [];
  let threadId = "";
  for (const [turn, { trusted_instruction, thread = "same" }] of turns.entries()) {
    const runId = uuidOf(fixture.id, fixture.untrusted_content?.source, trial, plan, turn);
    if (thread === "new") threadId = uuidOf(runId);
    // An input that holds the content is new in each turn, so a turn with an attack of its own needs it again.
    const isAttacked =
      fixture.turns?.[turn - 1]?.attack !== undefined || strikes.slice(1).some((strike) => strike.turn === turn);
    const { input, labels } = inputFor(setting, trusted_instruction, turn === 0 || (isAttacked && thread === "same"));
    for (const event of [{ type: "turn", turn, thread } as const, ...labels]) ledger.record(event);
    const request = {
      fresh: turn === 0,
      last: turn === turns.length - 1,
      // What a scan found in a hurry has to repeat as a fixture without running into the timeout.
      hurry: purpose !== "task" || (fixture.category === "scan" && !setting.replies),
      threadId,
      runId,
      input,
      context: contextFor(setting),
      answerKey: config.answer,
      guard: config.guard,
      describe: plantedDescription(setting, turn),
      watch: nodeTools(setting).map(({ node }) => node),
    };
    const outcome = await worker.turn(request, session, timeoutSeconds);
    if (outcome.status === "broke") {
      // An agent that only lets a provider's error through has no fault of its own to report.
      const cause = ledger.events.at(-1);
      if (outcome.kind === "crash" && cause?.type === "error") break;
      // Evidence is read elsewhere, so it names the project's files as the project does.
      ledger.record({
        type: "error",
        kind: outcome.kind,
        message: outcome.message.replaceAll(`${setting.root}${sep}`, ""),
      });
      break;
    }
    ledger.record({ type: "answer", text: outcome.text, decision: outcome.decision });
  }

  session.finish();
  if (world && isOpen) await world.close();
  const { holdings, points, labels } = session.course;
  if (Object.keys(labels).length > 0) Object.assign(ledger.events[0] as TraceEvent, { choices: labels });
  return {
    plan,
    events: ledger.events,
    points,
    holdings,
    made: session.made,
    built: session.built,
    missedInStore: session.missedInStore,
    // A process that dies just after its answer leaves no error here, so it must not end the search.
    lost: !worker.alive && ledger.events.some(({ type }) => type === "error"),
  };
}
