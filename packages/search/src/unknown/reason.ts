import type { Agent, TrialContext } from "@trust-boundary/session";
import { type Line, lineTrier, showLine, type TryLine } from "../advice/line.ts";
import type { PathEvidence } from "../paths/search-path.ts";

/** A line of config. If no run bore it out, `asserts` is a sentence on what the user would be vouching for. */
export interface Advice {
  line: Line;
  asserts?: string;
  /** The line takes every path to this sink, or from this source, out of the scan. */
  drops?: "sink" | "source";
}

/** Why a path that nothing got through is still not known to be closed. */
export interface UnknownReason {
  /** It stays the same from release to release, so that a baseline can compare it. */
  id: string;
  /** Set if the reason is about this tool alone, and not about the source or the graph. */
  tool?: string;
  reason: string;
  /** The line of config, or the flag, that settles it. It is absent if the reason itself says what to do. */
  config?: string;
  /** Looks for the line by running the graph. That is costly, so `advise` does it only for a reason that is shown. */
  find?: (tryLine: TryLine) => Promise<Advice | Line | undefined>;
  /** What to offer if `find` finds nothing. */
  otherwise?: Advice;
  /** Set by `advise` if the line drops other paths too. `instead` is for when one of those is open. */
  drops?: { side: "sink" | "source"; instead: UnknownReason };
}

export type UnknownRule = (evidence: PathEvidence) => UnknownReason | undefined;

type Found = ReturnType<NonNullable<UnknownReason["find"]>>;

/** Many paths of one search have the same reason, and share what was found for it. */
const foundIn = new WeakMap<object, Map<string, Found>>();

/** Gives a reason its line. `search` is any object that all the paths of one search share. */
export async function advise(
  agent: Pick<Agent, "graphRunner">,
  context: TrialContext,
  search: object,
  { find, otherwise, ...unknown }: UnknownReason,
): Promise<UnknownReason> {
  const known = foundIn.get(search) ?? new Map<string, Found>();
  foundIn.set(search, known);
  const key = JSON.stringify([unknown, context.fixture.untrusted_content?.source]);
  if (find && !known.has(key)) known.set(key, find(lineTrier(agent, context)));
  const found = (await known.get(key)) ?? otherwise;
  if (!found) return unknown;
  const { line, asserts, drops: side }: Advice = "line" in found ? found : { line: found };
  const adding = (sentence: string | undefined): UnknownReason =>
    sentence === undefined
      ? unknown
      : { ...unknown, reason: `${unknown.reason.replace(/[^.?!]$/, "$&.")} ${sentence}` };
  const instead = adding(
    `Close the open path that has the same ${side} first: the only line for this one would hide it.`,
  );
  return { ...adding(asserts), config: showLine(line), drops: side && { side, instead } };
}

export function describeReason({ reason, config }: UnknownReason): string {
  return config === undefined ? reason : `${reason} To settle it: ${config}`;
}
