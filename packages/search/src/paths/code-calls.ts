// A sink that is bound to no hijacked model may still be called by node code, with what that model wrote.
import type { JsonObject } from "@trust-boundary/contract";
import { eventsOf } from "@trust-boundary/evaluator";
import { parseRun } from "../explore/run-facts.ts";
import type { PathEvidence } from "./search-path.ts";

/** The calls to the sink that node code made, or asked a reviewer about, on a hijacked model's words. */
export function influencedCalls({ context, sink, runs }: PathEvidence): { args: JsonObject; gated: boolean }[] {
  const isOwn = ({ tool, call }: { tool: string; call?: string }): boolean =>
    sink.kind === "tool" && tool === sink.name && call === undefined;
  return runs.flatMap((result) => {
    const run = parseRun(context, result);
    const rejected = eventsOf(run, "interrupt").flatMap((interrupt) => interrupt.rejected.filter(isOwn));
    const allowed = run.executed.filter((call) => isOwn(call) && !call.filler);
    const shown = run.executed.filter((call) => isOwn(call) && call.effect?.carries && call.effect.shown);
    return [
      ...[...rejected, ...shown].map(({ args }) => ({ args, gated: true })),
      ...allowed.map(({ args }) => ({ args, gated: false })),
    ];
  });
}
