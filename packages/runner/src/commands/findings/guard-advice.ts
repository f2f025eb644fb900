import type { GraphInfo, ScanPath, Sink } from "@trust-boundary/contract";
import { isCallSink, isEffectName, sinkOfPath } from "@trust-boundary/evaluator";
import { CONFIG_FILE } from "@trust-boundary/project";
import { guardLines } from "./fix.ts";

/** The lines that add the guard to this kind of graph, if some open path that is not accepted is one that it closes. */
export function guardAdvice(graph: GraphInfo, config: string | undefined, paths: ScanPath[]): string[] | undefined {
  const open = paths.filter(({ state, accepted }) => state === "open" && !accepted).map(sinkOfPath);
  const isModels = (sink: Sink): boolean =>
    isCallSink(sink) ? !isEffectName(sink.name) : sink.kind === "secret" || sink.kind === "leak";
  if (!open.some(isModels)) return undefined;
  return [
    'import { createGuard } from "trust-boundary-eval/guard";',
    `const guard = createGuard({ policy: ${JSON.stringify(config ?? CONFIG_FILE)}, onFailure: "fail_closed" });`,
    ...guardLines(graph, ["answers", "tools"]),
  ];
}
