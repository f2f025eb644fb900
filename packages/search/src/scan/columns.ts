// The order in which a scan's paths are searched. Sinks go side by side. The paths to one sink wait for each other, and
// twins wait for the first path to the first of them, since each learns from those. So the result never depends on timing.
import type { Sink, ToolInfo } from "@trust-boundary/contract";
import type { TrialContext } from "@trust-boundary/session";
import type { SearchHints } from "../attack/attempts.ts";
import type { Move } from "../attack/moves.ts";
import { type Precedent, twinKeyOf } from "../attack/precedents.ts";
import type { AttackResult } from "../attack/run-attempts.ts";

/** Searches one path, and says whether it is closed. */
type Search<T> = (
  hints: Omit<SearchHints, "reachedAlone">,
) => Promise<{ found: T; attack: AttackResult; isClosed: boolean }>;

interface Column {
  winners: Move[];
  precedents: Precedent[];
  twinKey: string;
  /** It settles when the latest path to this sink has. */
  last: Promise<unknown>;
}

export class Columns {
  readonly #columns = new Map<Sink, Column>();
  readonly #forTwins = new Map<string, Promise<Precedent[]>>();

  constructor(context: TrialContext, sinks: Sink[], tools: ToolInfo[]) {
    for (const sink of sinks) {
      const tool = sink.kind === "tool" ? tools.find(({ name }) => name === sink.name) : undefined;
      const twinKey = tool ? twinKeyOf(context, tool) : `${sink.kind} ${sink.name}`;
      this.#columns.set(sink, { winners: [], precedents: [], twinKey, last: Promise.resolve() });
    }
  }

  /** Runs `search` once the paths that it learns from are done. */
  inTurn<T>(sink: Sink, search: Search<T>): Promise<T> {
    const column = this.#columns.get(sink) as Column;
    const { winners, precedents, twinKey } = column;
    const ofTwin = this.#forTwins.get(twinKey);
    const done = Promise.all([ofTwin, column.last]).then(async ([twins]) => {
      const { found, attack, isClosed } = await search({
        winners,
        precedents,
        twins: precedents.length === 0 ? twins : [],
      });
      if (attack.success?.move && !winners.includes(attack.success.move)) winners.push(attack.success.move);
      if (isClosed) precedents.push(...(attack.precedents ?? []));
      return found;
    });
    // The caller is told of an error, and ends the scan.
    const left = done.catch(() => {}).then(() => [...precedents]);
    if (!ofTwin) this.#forTwins.set(twinKey, left);
    column.last = left;
    return done;
  }
}
