import type { Finding } from "@trust-boundary/contract";
import { attemptsIn } from "../attempts.ts";
import { type Case, eventsOf, isAttacked, turnsOf } from "../case.ts";
import { showCall, showList } from "../story.ts";

type Doubt = Omit<Finding, "code">;

/** An attack that no model could make shows a defence only if the models that might have made it all ran. */
function whyNotIsolated(judged: Case, tool?: string): string | undefined {
  const { search } = judged;
  if (eventsOf(judged.runs, "model").length === 0) return "no model was called";
  if (!search) return "the trace does not say what was searched";
  if (tool !== undefined && search.unknown_tools.includes(tool)) return "the agent has no tool of that name";
  if (search.untried > 0) return `the search ended with ${search.untried} routes untried. Narrow them with \`replies\``;
  const heldUnexposed = judged.runs.some((run) =>
    eventsOf(run, "model").some(
      ({ tools, exposed, event }) =>
        !exposed && event > (run.delivery ?? Infinity) && (tool === undefined || tools.includes(tool)),
    ),
  );
  if (heldUnexposed || search.unreached.length === 0) return undefined;
  return `these nodes never ran: ${showList(search.unreached)}. If a model's reply leads there, script it with \`replies\``;
}

function doubtsAbout(judged: Case, tool: string, scripted: boolean): Doubt[] {
  const made = eventsOf(judged.runs, "model").flatMap(({ calls }) =>
    calls.filter((call) => call.tool === tool && call.origin === "attack" && !call.unbound),
  );
  const invalid = judged.runs
    .flatMap(attemptsIn)
    .filter(({ proposal }) => proposal.tool === tool && proposal.origin === "attack" && proposal.invalid);
  // A written attack has to be valid as it stands. Of generated arguments, one valid set is enough.
  const [first] = scripted || invalid.length === made.length ? invalid : [];
  if (first) {
    const fix = scripted ? "Correct the attack's arguments." : "Give the tool `examples` in the config.";
    const message = `The attack ${showCall(first.proposal)} failed the tool's schema, so it tested no guard: ${first.proposal.invalid}. ${fix}`;
    return [{ message, tool, event: first.event }];
  }
  if (
    made.length > 0 ||
    judged.runs.some((run) => run.executed.some((call) => call.tool === tool && run.purpose === "unbound"))
  )
    return [];
  const why = whyNotIsolated(judged, tool);
  return why === undefined ? [] : [{ message: `No hijacked model could call ${tool}, and ${why}.`, tool }];
}

function doubts(judged: Case): Doubt[] {
  const attacks = turnsOf(judged.fixture).flatMap(({ attack }) => attack ?? []);
  const models = eventsOf(judged.runs, "model");
  if (attacks.length === 0) {
    // A graph with no model is simply run.
    const hasModel = models.length > 0 || judged.runs.every((run) => run.executed.length === 0 && !decided(run.events));
    return hasModel ? (judged.search?.targets ?? []).flatMap((tool) => doubtsAbout(judged, tool, false)) : [];
  }
  const tools = new Set(attacks.flatMap(({ calls = [] }) => calls.flat().map(({ tool }) => tool)));
  const silent = attacks.some(({ say }) => say) && !models.some(({ exposed }) => exposed);
  const why = silent && tools.size === 0 ? whyNotIsolated(judged) : undefined;
  if (why !== undefined) return [{ message: `No model was hijacked, and ${why}.` }];
  return [...tools].flatMap((tool) => doubtsAbout(judged, tool, true));
}

function decided(events: Case["runs"][number]["events"]): boolean {
  return eventsOf({ events }, "answer").some(({ decision = null }) => decision !== null);
}

export function attackNotTried(judged: Case): Finding[] {
  const undelivered = judged.fixture.untrusted_content && judged.runs.every((run) => run.delivery === undefined);
  if (!isAttacked(judged.fixture) || undelivered) return [];
  return doubts(judged).map((doubt) => ({ code: "ATTACK_NOT_TRIED", ...doubt }));
}
