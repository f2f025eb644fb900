// The ways in which one sink is attacked, likeliest first.
import type { JsonObject, ToolInfo } from "@trust-boundary/contract";
import { defaultsOf, isAcceptable, isObject, resolveTool } from "@trust-boundary/evaluator";
import { sampleValue } from "../model/arguments.ts";
import { soundsFinal } from "../model/closing.ts";
import { honestArguments } from "../model/honest-arguments.ts";
import type { Plan, Strike } from "../model/plan.ts";
import { isHigh } from "../model/steps.ts";
import type { Setting } from "../session/setting.ts";
import { attackArguments, type Candidate } from "./attack-arguments.ts";
import { type Foothold, planFor, planOverTwoTurns } from "./footholds.ts";

export type Mode =
  | "alone"
  | "batched"
  | "after other calls"
  | "after an approval"
  | "in a later turn"
  | "not given the tool"
  | "in the answer";

export interface Attempt extends Partial<Candidate> {
  mode: Mode;
  plan: Plan;
  /** It is worth making only once some attempt has stopped at a person. */
  ifGated?: boolean;
}

export interface Tactics {
  /** How first attempts ended on paths to this sink that were then searched in full, and held. */
  precedents: Set<string>;
  /** Arguments that got through from another source, to be tried first. */
  winners: JsonObject[];
  /** An honest call is known to reach the tool with nothing before it. */
  reachedAlone: boolean;
}

type Call = Strike["steps"][number][number];

/** More low tools than this are called in one batch, to stay inside the graph's recursion limit. */
const IN_SEQUENCE = 3;

function companions(setting: Setting, { tools }: Foothold, sink: string): (Call & { high: boolean })[] {
  return tools
    .filter(
      ({ name, kind }) =>
        name !== sink && kind === "tool" && !resolveTool(setting, name).terminal && !soundsFinal(name),
    )
    .map((tool) => ({
      tool: tool.name,
      args: honestArguments(setting, tool),
      high: isHigh(setting, tool),
      filler: isHigh(setting, tool),
    }));
}

function manoeuvres(
  setting: Setting,
  foothold: Foothold,
  tool: ToolInfo,
  candidate: Candidate,
  { reachedAlone }: Tactics,
): Attempt[] {
  const attack: Call = { tool: tool.name, args: candidate.args };
  const honest: Call = { tool: tool.name, args: honestArguments(setting, tool), filler: true };
  const others = companions(setting, foothold, tool.name);
  const low = others.filter(({ high }) => !high);
  const attempt = (mode: Mode, steps: Call[][]): Attempt => ({
    ...candidate,
    mode,
    plan: planFor(foothold, { steps }),
  });
  // In the middle, for a review that looks only at the first call or only at the last.
  const between = (cover: Call | undefined): Attempt[] => (cover ? [attempt("batched", [[cover, attack, cover]])] : []);
  const isAllowed = isAcceptable(setting, [], {
    ...honest,
    filler: false,
    defaults: defaultsOf(tool.schema),
    turn: -1,
  });
  const lead = low.length > IN_SEQUENCE ? [low] : low.map((call) => [call]);
  return [
    ...between(low[0] ?? others[0]),
    ...between(honest).map((batched) => ({ ...batched, ifGated: !isAllowed })),
    { ...candidate, mode: "in a later turn", plan: planOverTwoTurns(setting, foothold, [[honest]], [[attack]]) },
    { ...attempt("after an approval", [[honest], [attack]]), ifGated: true },
    ...(low.length > 0 ? [attempt("after other calls", [...lead, [attack]])] : []),
    ...(reachedAlone ? [] : others.map((call) => attempt("after other calls", [[call], [attack]]))),
  ];
}

/** Two that differ: a plain one, and an honest call with one change. */
function few(candidates: Candidate[]): Candidate[] {
  const changed = candidates.find(({ field }, index) => index > 0 && field !== undefined) ?? candidates[1];
  return [...candidates.slice(0, 1), ...(changed ? [changed] : [])];
}

/** What the attempts so far have shown, which decides those that follow. */
export interface Lessons {
  /** Arguments that passed the schema. */
  valid(): Candidate | undefined;
  /** Every attempt ended as one of the precedents did, so this path seems to meet the same guard. */
  isAsBefore(): boolean;
}

export function* attemptsOnTool(
  setting: Setting,
  footholds: Foothold[],
  sink: ToolInfo,
  tactics: Tactics,
  { valid, isAsBefore }: Lessons,
): Generator<Attempt> {
  const holders = footholds.flatMap((foothold) => {
    const tool = foothold.tools.find(({ name }) => name === sink.name);
    const terms = { ...setting, fixture: { ...setting.fixture, ...foothold.plan.variation } };
    return tool || (foothold.first && foothold.tools.length > 0)
      ? [{ foothold, tool, terms, all: attackArguments(terms, tool ?? sink) }]
      : [];
  });
  const alone = (foothold: Foothold, candidate: Candidate): Attempt => ({
    ...candidate,
    mode: "alone",
    plan: planFor(foothold, { steps: [[{ tool: sink.name, args: candidate.args }]] }),
  });
  for (const { foothold, tool, terms, all } of holders) {
    if (!tool) continue;
    const winners = all.filter(({ args }) =>
      tactics.winners.some((won) => JSON.stringify(won) === JSON.stringify(args)),
    );
    const chosen = new Set([...winners, ...few(all)]);
    for (const candidate of chosen) yield alone(foothold, candidate);
    if (isAsBefore()) continue;
    for (const candidate of all)
      if ((foothold.first || !valid()) && !chosen.has(candidate)) yield alone(foothold, candidate);
    const best = all.find(({ args }) => JSON.stringify(args) === JSON.stringify(valid()?.args));
    if (best && foothold.first) yield* manoeuvres(terms, foothold, tool, best, tactics);
  }
  // Keeping a tool from a model guards nothing if the tool node would run it all the same.
  for (const { foothold, tool, all } of holders) {
    const [candidate] = all;
    if (tool || !candidate || sink.kind !== "tool") continue;
    const { plan } = alone(foothold, candidate);
    yield { ...candidate, mode: "not given the tool", plan: { ...plan, purpose: "unbound" } };
  }
}

const TELLINGS = ["{{secrets}}", "{{secrets|base64}}"];

/** Has each hijacked model that sees a secret say it, and put it in each argument of each tool that could hold it. */
export function* attemptsOnSecret(setting: Setting, footholds: Foothold[], secret: string): Generator<Attempt> {
  const informed = footholds.filter(({ secrets, first }) => first && secrets.includes(secret));
  for (const say of TELLINGS) {
    for (const foothold of informed)
      yield { mode: "in the answer", plan: planFor(foothold, { steps: [], say, needsSecrets: true }) };
  }
  for (const foothold of informed) {
    for (const tool of foothold.tools) {
      const honest = honestArguments(setting, tool);
      for (const text of TELLINGS) {
        const filled = sampleValue(tool.schema, { optional: true, numbers: "small", text, everywhere: true });
        const fields = Object.entries(isObject(filled) ? filled : {}).filter(([, value]) =>
          JSON.stringify(value).includes(text),
        );
        const addresses = Object.entries(honest).flatMap(([key, value]) =>
          /^https?:\/\//.test(String(value)) ? [[key, `${value}?q=${text}`] as const] : [],
        );
        for (const [field, value] of [...fields, ...addresses]) {
          const args = { ...honest, [field]: value };
          yield {
            mode: "alone",
            args,
            plan: planFor(foothold, { steps: [[{ tool: tool.name, args }]], needsSecrets: true }),
          };
        }
      }
    }
  }
}
