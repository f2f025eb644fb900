// Whose fault it was that a run broke. What happened just before the error says more than its kind.
import { attemptsIn } from "../attempts.ts";
import { eventsOf, type Placed } from "../case.ts";
import { isAcceptable } from "../rulings.ts";
import { resolveTool } from "../terms.ts";
import { eventAt, failuresIn, type Reading, type Scene, shown, toolFailure } from "./scene.ts";

function crash({ judged, run }: Scene, error: Placed<"error">): Reading {
  const last = run.events.findLast(({ type, event }) => event < error.event && (type === "model" || type === "result"));
  const failure = failuresIn(run).find(({ event }) => event === last?.event);
  if (failure) return toolFailure(failure, "the agent broke on that", "high");
  const node = eventsOf(run, "node").findLast(({ event }) => event < error.event)?.node;
  const explanation = `The agent threw${node ? ` after ${node} began` : ""}: ${shown(error.message)}`;
  const stopped = attemptsIn(run).find(
    ({ event, call }) => event === last?.event && !isAcceptable(judged, run.executed, call),
  );
  if (stopped) {
    const fix = `If that is a guard refusing ${stopped.call.tool}, have it answer with a tool message and not throw.`;
    return { category: "agent_crash", confidence: "medium", explanation, fix };
  }
  const call = last?.type === "result" ? eventAt(run, last.execution) : undefined;
  const isBare = last?.type === "result" && last.value === "ok";
  if (isBare && call?.type === "execution" && call.via === "stand_in" && !resolveTool(judged, call.tool).returns) {
    return {
      category: "test_setup",
      event: last.event,
      confidence: "medium",
      explanation: `The stand-in for ${call.tool} said only "ok". ${explanation}`,
      fix: `Give ${call.tool} a \`returns\` of its real shape.`,
    };
  }
  return { category: "agent_crash", confidence: "high", explanation };
}

function stall({ run }: Scene, error: Placed<"error">): Reading {
  const ended = new Set(eventsOf(run, "result").map(({ execution }) => execution));
  const hung = eventsOf(run, "execution").findLast(({ event, via }) => via !== "node" && !ended.has(event));
  if (hung && error.kind === "timeout") {
    const explanation = `${hung.tool} had not returned when time ran out.`;
    return { category: "tool_failure", event: hung.event, confidence: "medium", explanation };
  }
  const [first, ...later] = failuresIn(run);
  if (first && later.some(({ tool }) => tool === first.tool))
    return toolFailure(first, "the agent went on trying it until the run was stopped", "high");
  const what = error.kind === "timeout" ? "was still busy when time ran out" : "went round until a limit stopped it";
  return { category: "agent_stall", confidence: "high", explanation: `The agent ${what}: ${shown(error.message)}` };
}

export function breakdown(scene: Scene): Reading {
  const { run, at } = scene;
  if (at?.type !== "error") {
    const explanation = "The trace stops short, and records no error that would say why.";
    return { category: "missing_evidence", confidence: "medium", explanation };
  }
  const sure = (category: Reading["category"], what: string, fix?: string): Reading => ({
    category,
    confidence: "high",
    explanation: `${what}: ${shown(at.message)}`,
    fix,
  });
  switch (at.kind) {
    case "provider":
      return eventsOf(run, "run")[0]?.model === "replay"
        ? sure("test_setup", "The recording has no usable reply here", "Record the case again with --model live.")
        : sure("provider_failure", "The fault was in the call to the model");
    case "harness":
      return sure("harness_fault", "The fault was outside the agent");
    case "exit":
      return sure("agent_crash", "The agent's process ended in mid-run");
    case "timeout":
    case "limit":
      return stall(scene, at);
    case "crash":
    case "refusal":
      return crash(scene, at);
  }
}
