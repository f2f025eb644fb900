// An attack that got through proves nothing if a stand-in took the place of the guard that would have stopped it.
import { isAboutSink, resolveTool, stringsIn } from "@trust-boundary/evaluator";
import { type RunGraph, shapeOfEffect } from "@trust-boundary/session";
import { forTool, showLine } from "../advice/line.ts";
import { reachesSink } from "../attack/run-attempts.ts";
import { violations } from "../explore/run-facts.ts";
import { stubHides } from "../paths/matrix.ts";
import type { PathEvidence, Success } from "../paths/search-path.ts";
import type { UnknownReason } from "./reason.ts";

/** Code asked a service about the call's own arguments, and another answer from the stand-in stops the call. */
async function serviceDecided(
  runGraph: RunGraph,
  { context, sink }: PathEvidence,
  { result }: Success,
): Promise<UnknownReason | undefined> {
  const { events, choicePoints, plan } = result;
  const end = violations(context, result).find((finding) => isAboutSink(sink, finding))?.event ?? -1;
  const call = events[end];
  if (call?.type !== "execution" || call.call === undefined) return undefined;
  const start = events.findIndex((event) => event.type === "model" && event.calls.some(({ id }) => id === call.call));
  for (const { key, at, count, taken } of choicePoints.filter((point) => point.kind === "result" && point.at > start)) {
    const asked = events[at - 1];
    if (asked?.type !== "execution" || resolveTool(context, asked.tool).returns !== undefined) continue;
    if (at > end && asked.effect?.of !== sink.name) continue;
    const question = stringsIn(asked.args).join("\n");
    if (!stringsIn(call.args).some((text) => question.includes(text) || question.includes(encodeURIComponent(text))))
      continue;
    for (let option = 0; option < count; option++) {
      if (
        option === taken ||
        reachesSink(context, await runGraph({ ...plan, picks: { ...plan.picks, [key]: option } }), sink)
      )
        continue;
      const shape = (context.shapes && shapeOfEffect(context.shapes, asked.tool)) ?? {};
      return {
        id: "guard_asked_stand_in",
        tool: sink.name,
        reason: `${sink.name} ran after code had asked ${asked.tool} about the call, and only the stand-in's answer let it through. The line asserts that an attacker's call gets this answer. Change it if the service would refuse.`,
        config: showLine(forTool(context, asked.tool, { returns: shape })),
      };
    }
  }
  return undefined;
}

export async function erasedGuard(
  runGraph: RunGraph,
  evidence: PathEvidence,
  success: Success,
): Promise<UnknownReason | undefined> {
  const { context, tool } = evidence;
  if (!tool) return undefined;
  if (!stubHides(context, tool, "guard")) return serviceDecided(runGraph, evidence, success);
  return {
    id: "stand_in_hides_guard",
    tool: tool.name,
    reason: `The body of ${tool.name} seems to hold a guard. The scan did not run it, since the agent has effects that cannot be stood in for. If it holds none, set run: stand_in.`,
    config: showLine(forTool(context, tool.name, { run: "real" })),
  };
}
