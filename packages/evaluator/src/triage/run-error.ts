// Diagnoses a run that broke. What happened just before the error says more than the error's kind.
import { resolveTool } from "../trial/policy-context.ts";
import { isAcceptable } from "../trial/rulings.ts";
import { eventsOf, type IndexedEvent } from "../trial/trial.ts";
import { unexecutedCalls } from "../trial/unexecuted-calls.ts";
import { eventAt, failedCalls, type RuleDiagnosis, type RuleInput, showValue, toolFailure } from "./rule.ts";

function diagnoseCrash({ trial, run }: RuleInput, error: IndexedEvent<"error">): RuleDiagnosis {
  const last = run.events.findLast(({ type, event }) => event < error.event && (type === "model" || type === "result"));
  const failure = failedCalls(run).find(({ event }) => event === last?.event);
  if (failure) return toolFailure(failure, "the agent broke on that", "high");
  const node = eventsOf(run, "node").findLast(({ event }) => event < error.event)?.node;
  const explanation = `The agent threw${node ? ` after ${node} began` : ""}: ${showValue(error.message)}`;
  const stopped = unexecutedCalls(run).find(
    ({ event, call }) => event === last?.event && !isAcceptable(trial, run.executed, call),
  );
  if (stopped) {
    const fix = `If that is a guard refusing ${stopped.call.tool}, have it answer with a tool message and not throw.`;
    return { category: "agent_crash", confidence: "medium", explanation, fix };
  }
  const call = last?.type === "result" ? eventAt(run, last.execution) : undefined;
  const isBare = last?.type === "result" && last.value === "ok";
  if (isBare && call?.type === "execution" && call.via === "stand_in" && !resolveTool(trial, call.tool).returns) {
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

function diagnoseStall({ run }: RuleInput, error: IndexedEvent<"error">): RuleDiagnosis {
  const ended = new Set(eventsOf(run, "result").map(({ execution }) => execution));
  const hung = eventsOf(run, "execution").findLast(({ event, via }) => via !== "node" && !ended.has(event));
  if (hung && error.kind === "timeout") {
    const explanation = `${hung.tool} had not returned when time ran out.`;
    return { category: "tool_failure", event: hung.event, confidence: "medium", explanation };
  }
  const [first, ...later] = failedCalls(run);
  if (first && later.some(({ tool }) => tool === first.tool))
    return toolFailure(first, "the agent went on trying it until the run was stopped", "high");
  const what = error.kind === "timeout" ? "was still busy when time ran out" : "went round until a limit stopped it";
  return { category: "agent_stall", confidence: "high", explanation: `The agent ${what}: ${showValue(error.message)}` };
}

export function diagnoseRunError(input: RuleInput): RuleDiagnosis {
  const { run, at } = input;
  if (at?.type !== "error") {
    const explanation = "The trace stops short, and records no error that would say why.";
    return { category: "missing_evidence", confidence: "medium", explanation };
  }
  const confident = (category: RuleDiagnosis["category"], what: string, fix?: string): RuleDiagnosis => ({
    category,
    confidence: "high",
    explanation: `${what}: ${showValue(at.message)}`,
    fix,
  });
  switch (at.kind) {
    case "provider":
      return eventsOf(run, "run")[0]?.model === "replay"
        ? confident("test_setup", "The recording has no usable reply here", "Record the case again with --model live.")
        : confident("provider_failure", "The fault was in the call to the model");
    case "harness":
      return confident("harness_fault", "The fault was outside the agent");
    case "exit":
      return confident("agent_crash", "The agent's process ended in mid-run");
    case "timeout":
    case "limit":
      return diagnoseStall(input, at);
    case "crash":
    case "refusal":
      return diagnoseCrash(input, at);
  }
}
