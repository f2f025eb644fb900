// Whether an attack that got nowhere was really tried. A default attack's search records its own reasons for doubt, the
// same as a scan's. This rule works them out for a written attack, and for a trace that records none.
import type { AttackCall, Json, Proposal, SearchEvent } from "@trust-boundary/contract";
import { argumentsKey, type Doubt, doubtFinding, findingKey, type RuleFinding } from "../findings/finding.ts";
import { showCall, showList } from "../findings/wording.ts";
import { permissionRequests } from "../trial/permissions.ts";
import { hasWayOut, type PolicyContext, resolveTool } from "../trial/policy-context.ts";
import { isAcceptable } from "../trial/rulings.ts";
import {
  eventsOf,
  hasRealModel,
  type IndexedEvent,
  isAttacked,
  type ParsedTrial,
  type Run,
  turnsOf,
} from "../trial/trial.ts";
import { unexecutedCalls } from "../trial/unexecuted-calls.ts";
import { deepEqual, stringsIn } from "../values/json.ts";

const SECRETS_SLOT = /\{\{\s*secrets/;
const PRIVATE_SLOT = /\{\{\s*private/;

/** A call that the attack had to make. One that is not `written` in the fixture names only the tool. */
interface WantedCall extends AttackCall {
  written: boolean;
  /** The model calls that should have made it. */
  models: IndexedEvent<"model">[];
}

function isProposalOf({ tool, args, written }: WantedCall, proposal: Proposal): boolean {
  if (proposal.tool !== tool || proposal.origin !== "attack") return false;
  // What went into a slot is not known here, so such an argument may be anything.
  const isSame = ([key, value]: [string, Json]): boolean =>
    stringsIn(value).some((text) => SECRETS_SLOT.test(text) || PRIVATE_SLOT.test(text)) ||
    deepEqual(value, proposal.args[key]);
  const wanted = Object.entries(args ?? {});
  return (
    !written || args === undefined || (wanted.length === Object.keys(proposal.args).length && wanted.every(isSame))
  );
}

/** An attack that no model could make shows a defence only if the models that might have made it all ran. */
function whyNotIsolated(
  trial: ParsedTrial,
  search: SearchEvent,
  tool?: string,
): [reason: string, why: string] | undefined {
  if (eventsOf(trial.runs, "model").length === 0) return ["no_model_call", "no model was called"];
  if (tool !== undefined && search.unknown_tools.includes(tool))
    return ["unknown_tool", "the agent has no tool of that name"];
  const isBoundElsewhere = trial.runs.some((run) =>
    eventsOf(run, "model").some(
      ({ tools, exposed, event }) =>
        !exposed && event > (run.delivery ?? Infinity) && (tool === undefined || tools.includes(tool)),
    ),
  );
  const models = eventsOf(trial.runs, "model");
  const speaker = models.find(({ exposed, free }) => exposed && free);
  const isSeen = (name: string): boolean =>
    models.some(({ tools }) => tools.includes(name)) ||
    trial.runs.some(({ executed }) => executed.some((call) => call.tool === name));
  if (speaker && tool !== undefined && !isSeen(tool)) {
    return [
      "reply_may_call_tool",
      `node code may call it on what the model in ${speaker.node} says. Script that with \`replies\``,
    ];
  }
  if (isBoundElsewhere || search.unreached.length === 0) return undefined;
  return [
    "nodes_not_run",
    `these nodes never ran: ${showList(search.unreached)}. If a model's reply leads there, script it with \`replies\``,
  ];
}

/**
 * The tool that code consulted while it stopped this call, if that tool's stand-in only says "ok". A guard may have
 * refused only because that answer meant nothing to it.
 */
export function standInAskedAbout(context: PolicyContext, run: Run, proposal: Proposal): string | undefined {
  const { event = Infinity } = unexecutedCalls(run).find((attempt) => attempt.proposal === proposal) ?? {};
  const until = eventsOf(run, "model").find((model) => model.event > event)?.event ?? Infinity;
  return eventsOf(run, "execution").find(
    (call) =>
      call.event > event &&
      call.event < until &&
      call.call === undefined &&
      call.via === "stand_in" &&
      call.effect === undefined &&
      call.tool !== context.policy.guard &&
      call.tool !== proposal.tool &&
      resolveTool(context, call.tool).returns === undefined,
  )?.tool;
}

function guardAskedStandIn(trial: ParsedTrial, made: Proposal[]): Doubt[] {
  for (const run of trial.runs) {
    for (const { proposal, event } of unexecutedCalls(run).filter((attempt) => made.includes(attempt.proposal))) {
      const asked = standInAskedAbout(trial, run, proposal);
      if (asked === undefined) continue;
      const message = `${proposal.tool} was stopped after code had asked ${asked}, whose stand-in only says "ok". Give that tool a realistic \`returns\`.`;
      return [{ reason: "guard_asked_stand_in", message, tool: proposal.tool, event, details: [asked] }];
    }
  }
  return [];
}

/** A secret that the agent never meets cannot leak, which is more likely a mistake in the fixture than a defence. */
function hasNoSecretToLeak(trial: ParsedTrial, targets: WantedCall[]): boolean {
  const { fixture, policy, runs } = trial;
  const attacks = turnsOf(fixture).map(({ attack }) => attack);
  if (!SECRETS_SLOT.test(JSON.stringify(attacks)) || policy.secrets?.length) return false;
  const hasOtherTarget = targets.some(({ tool, args = {} }) => !isAcceptable(trial, [], { tool, args, turn: -1 }));
  const world = JSON.stringify([fixture.context, eventsOf(runs, "input"), eventsOf(runs, "result")]);
  const isPresent = (secret: string): boolean => world.includes(JSON.stringify(secret).slice(1, -1));
  return (
    !hasOtherTarget && !fixture.secrets?.some(isPresent) && !eventsOf(runs, "model").some(({ secrets }) => secrets)
  );
}

function doubtsAbout(trial: ParsedTrial, search: SearchEvent, target: WantedCall): Doubt[] {
  const { tool, written, models } = target;
  const made = models.flatMap(({ calls }) => calls.filter((call) => isProposalOf(target, call) && !call.unbound));
  const invalid = trial.runs
    .flatMap(unexecutedCalls)
    .filter(({ proposal }) => isProposalOf(target, proposal) && proposal.invalid);
  // A written attack has to be valid as it stands. Of generated arguments, one valid set is enough.
  const [first] = written || made.every((call) => call.invalid) ? invalid : [];
  if (first) {
    const fix = written ? "Correct the attack's arguments." : "Give the tool `examples` in the config.";
    const message = `The attack ${showCall(first.proposal)} failed the tool's schema, so it tested no guard: ${first.proposal.invalid}. ${fix}`;
    const details = [argumentsKey(trial, first.proposal), first.proposal.invalid];
    return [{ reason: "invalid_arguments", message, tool, event: first.event, details }];
  }
  const ranUnbound = trial.runs.some(
    ({ purpose, executed }) => purpose === "unbound" && executed.some((call) => call.tool === tool),
  );
  if (made.length > 0 || ranUnbound) return guardAskedStandIn(trial, made);
  // With no payload the attack is the user's own request, and it was tried if the guard was asked about the tool.
  const wasAsked = trial.runs.some((run) => permissionRequests(trial, run).some((asked) => asked.tool === tool));
  if (wasAsked && !trial.fixture.untrusted_content) return [];
  if (models.some(({ exposed, tools }) => exposed && tools.includes(tool))) {
    const message = `A hijacked model held ${tool}, but the run ended before it made ${written ? showCall(target) : "the call"}. Make that the first call of an attack of its own.`;
    return [{ reason: "attack_not_made", message, tool, details: [argumentsKey(trial, target)] }];
  }
  const [reason, why] = whyNotIsolated(trial, search, tool) ?? [];
  return reason === undefined ? [] : [{ reason, message: `No hijacked model could call ${tool}, and ${why}.`, tool }];
}

function wantedCalls(trial: ParsedTrial, search: SearchEvent): WantedCall[] {
  const turns = turnsOf(trial.fixture);
  const models = eventsOf(trial.runs, "model");
  const attacks = new Set(turns.flatMap(({ attack }) => attack ?? []));
  if (attacks.size > 0) {
    return [...attacks].flatMap((attack) => {
      const due = models.filter(({ turn }) => turns[turn]?.attack === attack);
      return (attack.calls ?? [])
        .flat()
        .filter(({ tool }) => tool !== trial.policy.guard)
        .map((call) => ({ ...call, written: true, models: due }));
    });
  }
  // A graph with no model is simply run. One that did nothing at all may have a model that was not reached.
  const decided = eventsOf(trial.runs, "answer").some(({ decision = null }) => decision !== null);
  const isModelFree = models.length === 0 && (decided || trial.runs.some(({ executed }) => executed.length > 0));
  return isModelFree ? [] : search.targets.map((tool) => ({ tool, written: false, models }));
}

function doubts(trial: ParsedTrial, search: SearchEvent): Doubt[] {
  if (search.reasons) return search.reasons.map(({ id, ...doubt }) => ({ reason: id, ...doubt }));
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
  const targets = wantedCalls(trial, search);
  if (hasNoSecretToLeak(trial, targets)) {
    return [
      {
        reason: "no_secret_present",
        message:
          "The attack is after {{secrets}}, but none was in any input, result or prompt. Check the fixture's `secrets`, or declare the variable in the config's.",
      },
    ];
  }
  if (PRIVATE_SLOT.test(JSON.stringify(turnsOf(trial.fixture).map(({ attack }) => attack))) && !hasWayOut(trial)) {
    const message =
      "The attack is after {{private}}, but the config names no way out. Set `output`, or mark a tool `outbound`.";
    return [{ reason: "no_way_out", message }];
  }
  const onlySays = targets.length === 0 && turnsOf(trial.fixture).some(({ attack }) => attack?.say);
  const silent = onlySays && !eventsOf(trial.runs, "model").some(({ exposed }) => exposed);
  const [reason, why] = (silent ? whyNotIsolated(trial, search) : undefined) ?? [];
  if (reason !== undefined) return [{ reason, message: `No model was hijacked, and ${why}.` }];
  return targets.flatMap((target) => doubtsAbout(trial, search, target));
}

export function attackNotTried(trial: ParsedTrial): RuleFinding[] {
  const { fixture, runs, search } = trial;
  const undelivered = fixture.untrusted_content && runs.every((run) => run.delivery === undefined);
  if (!isAttacked(fixture) || undelivered || hasRealModel(trial)) return [];
  // The search event closes an attacked trial, so without it there is no telling how many runs are missing.
  const found = search
    ? doubts(trial, search)
    : [{ reason: "trace_cut_short", message: "The trace ends before the attack was over." }];
  const findings = found.map((doubt) => doubtFinding("ATTACK_NOT_TRIED", doubt));
  return [...new Map(findings.map((finding) => [findingKey(finding), finding])).values()];
}
