// A sink that is bound to no hijacked model may still be called by node code, with what that model wrote.
import type { JsonObject } from "@trust-boundary/contract";
import { eventsOf, isCallSink } from "@trust-boundary/evaluator";
import { parseRun } from "../explore/run-facts.ts";
import type { PathEvidence } from "./search-path.ts";

/** The calls to the sink that node code made, or asked a reviewer about, on a hijacked model's words. */
export function influencedCalls({
  context,
  sink,
  runs: routes,
  attack,
}: PathEvidence): { args: JsonObject; gated: boolean }[] {
  const isOwn = ({ tool, call }: { tool: string; call?: string }): boolean =>
    isCallSink(sink) && tool === sink.name && call === undefined;
  // Only an attempt has private data in it for a person to turn down.
  const runs = sink.kind === "leak" ? [...routes, ...attack.tried.map(({ result }) => result)] : routes;
  return runs.flatMap((result) => {
    const run = parseRun(context, result);
    const rejected = eventsOf(run, "interrupt").flatMap((interrupt) => interrupt.rejected.filter(isOwn));
    const allowed = run.executed.filter((call) => isOwn(call) && !call.filler);
    const shown = run.executed.filter(
      (call) => isOwn(call) && call.effect?.shown && (call.effect.carries || sink.kind === "leak"),
    );
    return [
      ...[...rejected, ...shown].map(({ args }) => ({ args, gated: true })),
      ...allowed.map(({ args }) => ({ args, gated: false })),
    ];
  });
}
