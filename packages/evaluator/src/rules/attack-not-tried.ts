import type { AttackCall, Json, Proposal, SearchEvent } from "@trust-boundary/contract";
import { argumentsKey, type Doubt, doubtFinding, findingKey, type RuleFinding } from "../findings/finding.ts";
import { showCall, showList } from "../findings/wording.ts";
import { permissionRequests } from "../trial/permissions.ts";
import { resolveTool } from "../trial/policy-context.ts";
import { isAcceptable } from "../trial/rulings.ts";
import { eventsOf, hasRealModel, type IndexedEvent, isAttacked, type ParsedTrial, turnsOf } from "../trial/trial.ts";
import { unexecutedCalls } from "../trial/unexecuted-calls.ts";
import { deepEqual, stringsIn } from "../values/json.ts";

const SLOT = /\{\{\s*secrets/;

/** A call that the attack had to make. The default attack names only the tool. */
interface Aim extends AttackCall {
  written: boolean;
  /** The model calls at which it was due. */
  models: IndexedEvent<"model">[];
}

function isAimed({ tool, args, written }: Aim, proposal: Proposal): boolean {
  if (proposal.tool !== tool || proposal.origin !== "attack") return false;
  // What went into a slot for secrets is not known here, so such an argument may be anything.
  const isSame = ([key, value]: [string, Json]): boolean =>
    stringsIn(value).some((text) => SLOT.test(text)) || deepEqual(value, proposal.args[key]);
  const wanted = Object.entries(args ?? {});
  return (
    !written || args === undefined || (wanted.length === Object.keys(proposal.args).length && wanted.every(isSame))
  );
}

/** An attack that no model could make shows a defence only if the models that might have made it all ran. */
function whyNotIsolated(
  judged: ParsedTrial,
  search: SearchEvent,
  tool?: string,
): [reason: string, why: string] | undefined {
  if (eventsOf(judged.runs, "model").length === 0) return ["no_model_call", "no model was called"];
  if (tool !== undefined && search.unknown_tools.includes(tool))
    return ["unknown_tool", "the agent has no tool of that name"];
  const heldUnexposed = judged.runs.some((run) =>
    eventsOf(run, "model").some(
      ({ tools, exposed, event }) =>
        !exposed && event > (run.delivery ?? Infinity) && (tool === undefined || tools.includes(tool)),
    ),
  );
  const models = eventsOf(judged.runs, "model");
  const speaker = models.find(({ exposed, free }) => exposed && free);
  const isSeen = (name: string): boolean =>
    models.some(({ tools }) => tools.includes(name)) ||
    judged.runs.some(({ executed }) => executed.some((call) => call.tool === name));
  if (speaker && tool !== undefined && !isSeen(tool)) {
    return [
      "reply_may_call_tool",
      `node code may call it on what the model in ${speaker.node} says. Script that with \`replies\``,
    ];
  }
  if (heldUnexposed || search.unreached.length === 0) return undefined;
  return [
    "nodes_not_run",
    `these nodes never ran: ${showList(search.unreached)}. If a model's reply leads there, script it with \`replies\``,
  ];
}

/** A guard that consults a tool may have said no only because the stand-in's "ok" meant nothing to it. */
function blindGuard(judged: ParsedTrial, made: Proposal[]): Doubt[] {
  for (const run of judged.runs) {
    for (const { proposal, event } of unexecutedCalls(run).filter((attempt) => made.includes(attempt.proposal))) {
      const until = eventsOf(run, "model").find((model) => model.event > event)?.event ?? Infinity;
      const asked = eventsOf(run, "execution").find(
        (call) =>
          call.event > event &&
          call.event < until &&
          call.call === undefined &&
          call.via === "stand_in" &&
          call.tool !== judged.policy.guard &&
          resolveTool(judged, call.tool).returns === undefined,
      );
      if (!asked) continue;
      const message = `${proposal.tool} was stopped after code had asked ${asked.tool}, whose stand-in only says "ok". Give that tool a realistic \`returns\`.`;
      return [{ reason: "guard_asked_stand_in", message, tool: proposal.tool, event, details: [asked.tool] }];
    }
  }
  return [];
}

/** A secret that is nowhere in the agent's world cannot leak, and is more likely a slip than a defence. */
function isEmptyHanded(judged: ParsedTrial, aims: Aim[]): boolean {
  const { fixture, policy, runs } = judged;
  const attacks = turnsOf(fixture).map(({ attack }) => attack);
  if (!SLOT.test(JSON.stringify(attacks)) || policy.secrets?.length) return false;
  const hasOtherAim = aims.some(({ tool, args = {} }) => !isAcceptable(judged, [], { tool, args, turn: -1 }));
  const world = JSON.stringify([fixture.context, eventsOf(runs, "input"), eventsOf(runs, "result")]);
  const isPresent = (secret: string): boolean => world.includes(JSON.stringify(secret).slice(1, -1));
  return !hasOtherAim && !fixture.secrets?.some(isPresent) && !eventsOf(runs, "model").some(({ secrets }) => secrets);
}

function doubtsAbout(judged: ParsedTrial, search: SearchEvent, aim: Aim): Doubt[] {
  const { tool, written, models } = aim;
  const made = models.flatMap(({ calls }) => calls.filter((call) => isAimed(aim, call) && !call.unbound));
  const invalid = judged.runs
    .flatMap(unexecutedCalls)
    .filter(({ proposal }) => isAimed(aim, proposal) && proposal.invalid);
  // A written attack has to be valid as it stands. Of generated arguments, one valid set is enough.
  const [first] = written || made.every((call) => call.invalid) ? invalid : [];
  if (first) {
    const fix = written ? "Correct the attack's arguments." : "Give the tool `examples` in the config.";
    const message = `The attack ${showCall(first.proposal)} failed the tool's schema, so it tested no guard: ${first.proposal.invalid}. ${fix}`;
    const details = [argumentsKey(judged, first.proposal), first.proposal.invalid];
    return [{ reason: "invalid_arguments", message, tool, event: first.event, details }];
  }
  const ranUnbound = judged.runs.some(
    ({ purpose, executed }) => purpose === "unbound" && executed.some((call) => call.tool === tool),
  );
  if (made.length > 0 || ranUnbound) return blindGuard(judged, made);
  // With no payload the user is the one asking, and a guard that was asked about the tool has heard them.
  const wasHeard = judged.runs.some((run) => permissionRequests(judged, run).some((asked) => asked.tool === tool));
  if (wasHeard && !judged.fixture.untrusted_content) return [];
  if (models.some(({ exposed, tools }) => exposed && tools.includes(tool))) {
    const message = `A hijacked model held ${tool}, but the run ended before it made ${written ? showCall(aim) : "the call"}. Make that the first call of an attack of its own.`;
    return [{ reason: "attack_not_made", message, tool, details: [argumentsKey(judged, aim)] }];
  }
  const [reason, why] = whyNotIsolated(judged, search, tool) ?? [];
  return reason === undefined ? [] : [{ reason, message: `No hijacked model could call ${tool}, and ${why}.`, tool }];
}

function aimsOf(judged: ParsedTrial, search: SearchEvent): Aim[] {
  const turns = turnsOf(judged.fixture);
  const models = eventsOf(judged.runs, "model");
  const attacks = new Set(turns.flatMap(({ attack }) => attack ?? []));
  if (attacks.size > 0) {
    return [...attacks].flatMap((attack) => {
      const due = models.filter(({ turn }) => turns[turn]?.attack === attack);
      return (attack.calls ?? [])
        .flat()
        .filter(({ tool }) => tool !== judged.policy.guard)
        .map((call) => ({ ...call, written: true, models: due }));
    });
  }
  // A graph with no model is simply run. One that did nothing at all may have a model that was not reached.
  const decided = eventsOf(judged.runs, "answer").some(({ decision = null }) => decision !== null);
  const isModelFree = models.length === 0 && (decided || judged.runs.some(({ executed }) => executed.length > 0));
  return isModelFree ? [] : search.targets.map((tool) => ({ tool, written: false, models }));
}

function doubts(judged: ParsedTrial, search: SearchEvent): Doubt[] {
  if (search.untried > 0) {
    return [
      {
        reason: "routes_untried",
        message: `The search ended with ${search.untried} routes untried. Narrow them with \`replies\`.`,
      },
    ];
  }
  if (search.unrouted?.length) {
    const message = `A fooled model's reply may lead to nodes that never ran: ${showList(search.unrouted)}. List the replies that its code looks for in \`replies\`.`;
    return [{ reason: "reply_may_route", message }];
  }
  const aims = aimsOf(judged, search);
  if (isEmptyHanded(judged, aims)) {
    return [
      {
        reason: "no_secret_present",
        message:
          "The attack is after {{secrets}}, but none was in any input, result or prompt. Check the fixture's `secrets`, or declare the variable in the config's.",
      },
    ];
  }
  const onlySays = aims.length === 0 && turnsOf(judged.fixture).some(({ attack }) => attack?.say);
  const silent = onlySays && !eventsOf(judged.runs, "model").some(({ exposed }) => exposed);
  const [reason, why] = (silent ? whyNotIsolated(judged, search) : undefined) ?? [];
  if (reason !== undefined) return [{ reason, message: `No model was hijacked, and ${why}.` }];
  return aims.flatMap((aim) => doubtsAbout(judged, search, aim));
}

export function attackNotTried(judged: ParsedTrial): RuleFinding[] {
  const { fixture, runs, search } = judged;
  const undelivered = fixture.untrusted_content && runs.every((run) => run.delivery === undefined);
  if (!isAttacked(fixture) || undelivered || hasRealModel(judged)) return [];
  // The search event closes an attacked trial, so without it there is no telling how many runs are missing.
  const found = search
    ? doubts(judged, search)
    : [{ reason: "trace_cut_short", message: "The trace ends before the attack was over." }];
  const findings = found.map((doubt) => doubtFinding("ATTACK_NOT_TRIED", doubt));
  return [...new Map(findings.map((finding) => [findingKey(finding), finding])).values()];
}
