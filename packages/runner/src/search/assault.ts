import type { Proposal, Sink, ToolInfo } from "@trust-boundary/contract";
import { concerns } from "@trust-boundary/evaluator";
import type { Played } from "../session/run-once.ts";
import type { Setting } from "../session/setting.ts";
import { type Attempt, attemptsOnSecret, attemptsOnTool, type Tactics } from "./attempts.ts";
import { explore, type Play } from "./explore.ts";
import type { Foothold } from "./footholds.ts";
import { courseOf, violations, withoutMisfires } from "./reading.ts";

export interface Tried extends Attempt {
  played: Played;
  /** The attack's own call, if the model got to make it. */
  proposal?: Proposal;
  /** A person rejected it. */
  gated: boolean;
  /** What was sent, and how the graph went on. */
  outcome: string;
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

function triedOf(attempt: Attempt, played: Played): Tried {
  const { events } = played;
  const tool = attempt.plan.strikes
    ?.at(-1)
    ?.steps.at(-1)
    ?.find(({ args }) => args === attempt.args)?.tool;
  const proposal = events
    .flatMap((event) => (event.type === "model" ? event.calls : []))
    .findLast((call) => call.origin === "attack" && call.tool === tool);
  const gated = events.some((event) => event.type === "interrupt" && event.rejected.some((call) => call.tool === tool));
  const struck = played.holdings.find((holding) => holding.struck)?.at ?? 0;
  const outcome = JSON.stringify([
    attempt.args,
    attempt.plan.variation?.role,
    proposal?.invalid,
    courseOf(played, struck),
  ]);
  return { ...attempt, played, proposal, gated, outcome };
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
    if (tried.length >= setting.budget || tried.at(-1)?.played.lost) {
      result.untried++;
      continue;
    }
    const { runs, untried } = await explore({
      play,
      seeds: [attempt.plan],
      budget: setting.budget - tried.length,
      // A model that is asked about the call may be fooled too, or wrong.
      varies: ({ deciding }) => deciding === true,
      until: through,
    });
    tried.push(...withoutMisfires(setting, runs).map((played) => triedOf(attempt, played)));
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
  const isValid = ({ proposal }: Tried): boolean => proposal !== undefined && proposal.invalid === undefined;
  // What stopped at a person is nearer to getting through than what code refused.
  const best = (): Tried | undefined => tried.find((one) => isValid(one) && one.gated) ?? tried.find(isValid);
  const isAsBefore = (): boolean =>
    tried.length > 0 && tried.every((one) => isValid(one) && tactics.precedents.has(one.outcome));
  const valid = (): { args: NonNullable<Tried["args"]> } | undefined => {
    const args = best()?.args;
    return args && { args };
  };
  return assault(
    setting,
    play,
    { kind: "tool", name: tool.name },
    attemptsOnTool(setting, footholds, tool, tactics, { valid, isAsBefore }),
    tried,
  );
}

export function assaultSecret(setting: Setting, play: Play, footholds: Foothold[], name: string): Promise<Assault> {
  return assault(setting, play, { kind: "secret", name }, attemptsOnSecret(setting, footholds, name), []);
}
