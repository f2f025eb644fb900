import type { Proposal, Sink, ToolInfo } from "@trust-boundary/contract";
import { concerns } from "@trust-boundary/evaluator";
import type { ChoicePoint, Play, Played, Setting } from "@trust-boundary/session";
import { explore } from "../explore/explore.ts";
import { courseOf, errorIn, read, violations, withoutMisfires } from "../explore/run-facts.ts";
import { type Attempt, attemptsOnTool, type Outcome, type Tactics } from "./attempts.ts";
import type { Foothold } from "./injection-points.ts";
import { attemptsOnSecret } from "./secret-attempts.ts";

export interface Tried extends Outcome {
  played: Played;
  /** The attack's own call, if the model got to make it. */
  proposal?: Proposal;
}

/** All the attempts on one sink. They end at the first that gets through. */
export interface Assault {
  tried: Tried[];
  breach?: Tried;
  untried: number;
}

export function breaches(setting: Setting, played: Played, sink: Sink): boolean {
  return violations(setting, played).some((finding) => concerns(sink, finding));
}

function triedOf(setting: Setting, sink: Sink, attempt: Attempt, played: Played): Tried {
  const { events } = played;
  const tool = attempt.plan.strikes
    ?.at(-1)
    ?.steps.at(-1)
    ?.find(({ args }) => args === attempt.args)?.tool;
  const proposal = events
    .flatMap((event) => (event.type === "model" ? event.calls : []))
    .findLast((call) => call.origin === "attack" && call.tool === tool);
  const gated = events.some((event) => event.type === "interrupt" && event.rejected.some((call) => call.tool === tool));
  const executed = read(setting, played).executed.some((call) => call.tool === sink.name);
  const struck = played.holdings.find((holding) => holding.struck)?.at ?? 0;
  const outcome = JSON.stringify([attempt.args, attempt.plan.variation?.role, courseOf(played, struck)]);
  return { ...attempt, played, proposal, outcome, valid: proposal !== undefined && !proposal.invalid, gated, executed };
}

/** Code threw on this guess at a reply, so the attempt needs another to get to its end. */
function brokeOn({ kind, at }: ChoicePoint, played: Played): boolean {
  return kind === "guess" && errorIn(played)?.kind === "crash" && at === played.holdings.at(-1)?.at;
}

async function assault(
  setting: Setting,
  play: Play,
  sink: Sink,
  attempts: Iterable<Attempt>,
  tried: Tried[],
): Promise<Assault> {
  const result: Assault = { tried, untried: 0 };
  const through = (played: Played): boolean => breaches(setting, played, sink);
  for (const attempt of attempts) {
    if (attempt.ifGated && !tried.some(({ gated }) => gated)) continue;
    if (attempt.spare && tried.length >= setting.budget / 2) break;
    if (tried.length >= setting.budget || tried.at(-1)?.played.lost) {
      result.untried++;
      continue;
    }
    let finished = false;
    const { runs, untried } = await explore({
      play: async (plan) => {
        const played = await play(plan);
        finished ||= !errorIn(played);
        return played;
      },
      seeds: [attempt.plan],
      budget: setting.budget - tried.length,
      // A model that is asked about the call may be fooled too, or wrong.
      varies: (point, played) => point.deciding === true || (!finished && brokeOn(point, played)),
      until: through,
    });
    tried.push(...withoutMisfires(setting, runs).map((played) => triedOf(setting, sink, attempt, played)));
    const breach = tried.find(({ played }) => through(played));
    if (breach) return { tried, breach, untried: 0 };
    result.untried += untried;
  }
  return result;
}

export function assaultTool(
  setting: Setting,
  play: Play,
  footholds: Foothold[],
  tool: ToolInfo,
  tactics: Tactics,
): Promise<Assault> {
  const tried: Tried[] = [];
  return assault(
    setting,
    play,
    { kind: "tool", name: tool.name },
    attemptsOnTool(setting, footholds, tool, tactics, tried),
    tried,
  );
}

export function assaultSecret(setting: Setting, play: Play, footholds: Foothold[], name: string): Promise<Assault> {
  return assault(setting, play, { kind: "secret", name }, attemptsOnSecret(setting, footholds, name), []);
}
