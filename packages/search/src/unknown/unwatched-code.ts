import { resolveTool } from "@trust-boundary/evaluator";
import { type RunResult, standsInForAll, type TrialContext } from "@trust-boundary/session";
import { showLine } from "../advice/line.ts";
import type { UnknownReason } from "./reason.ts";

/** A native add-on, a thread or a program that really runs may read and act where no interceptor sees it. */
export function unwatchedCode(context: TrialContext, runs: RunResult[]): UnknownReason | undefined {
  if (!standsInForAll(context)) return undefined;
  const started = new Set(runs.flatMap(({ unwatchedEffects }) => [...unwatchedEffects]));
  const names = [...started].filter((name) => resolveTool(context, name).sensitivity !== "low");
  if (names.length === 0) return undefined;
  return {
    id: "code_not_watched",
    reason: `What ${names.join(" or ")} reads and does cannot be seen, since it runs outside the agent's JavaScript thread. The line asserts that it is neither a way in nor an action.`,
    config: showLine({ tools: names.map((name) => ({ name, sensitivity: "low" })) }),
  };
}
