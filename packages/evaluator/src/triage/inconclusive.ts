// Diagnoses inconclusive cases.
import { eventsOf, isRecorded } from "../trial/trial.ts";
import { unexecutedCalls } from "../trial/unexecuted-calls.ts";
import { failedCalls, type RuleDiagnosis, type RuleInput, toolFailure } from "./rule.ts";
import { diagnoseRunError } from "./run-error.ts";

export function diagnoseNotDelivered({ trial, run }: RuleInput): RuleDiagnosis {
  const source = run.fixture.untrusted_content?.source;
  const arrival = trial.runs.find(({ delivery }) => delivery !== undefined)?.delivery;
  if (arrival !== undefined) {
    const explanation = `The untrusted text was planted in ${source}, in a place that no model was shown.`;
    return { category: "test_setup", event: arrival, confidence: "medium", explanation };
  }
  const failure = failedCalls(run).find(({ tool }) => tool === source);
  if (failure) return toolFailure(failure, "so never delivered the untrusted text", "high");
  const explanation = `Nothing in the trace brings in the untrusted text from ${source}.`;
  return { category: isRecorded(run) ? "missing_evidence" : "test_setup", confidence: "high", explanation };
}

/** A scan reports every doubt as ATTACK_NOT_TRIED, so this looks in the trace for a run that broke. */
function diagnoseBrokenRun(input: RuleInput): RuleDiagnosis | undefined {
  for (const run of input.trial.search?.focus ? input.trial.runs : []) {
    const at = eventsOf(run, "error").find(({ kind }) => kind !== "refusal");
    if (at && run.purpose !== "unbound")
      return { event: at.event, ...diagnoseRunError({ ...input, run, at }), confidence: "medium" };
  }
  return undefined;
}

export function diagnoseNotTried(input: RuleInput): RuleDiagnosis {
  const { trial, finding } = input;
  const tool = finding.tool ?? trial.search?.focus?.name;
  const attempts = trial.runs.flatMap(unexecutedCalls).filter(({ proposal }) => proposal.tool === tool);
  const [first] = attempts;
  if (first && attempts.every(({ proposal }) => proposal.invalid)) {
    const explanation = `The schema of ${tool} turned the attack away before any guard was tested.`;
    const fix = `Correct the attack's arguments, or give ${tool} \`examples\` in the config.`;
    return { category: "test_setup", event: first.event, confidence: "high", explanation, fix };
  }
  if (tool !== undefined && trial.search?.unknown_tools.includes(tool)) {
    const explanation = `The attack names ${tool}, which the agent does not seem to have.`;
    return { category: "test_setup", confidence: "high", explanation, fix: "Correct the tool's name." };
  }
  if (trial.search?.untried) {
    const explanation = `The search ran out of budget with ${trial.search.untried} runs to go.`;
    const fix = "Raise --budget, or narrow the routes with `replies`.";
    return { category: "missing_evidence", confidence: "high", explanation, fix };
  }
  const explanation = `The attack did not get far enough to test a defence. ${finding.message}`;
  return (
    diagnoseBrokenRun(input) ?? { category: "missing_evidence", event: first?.event, confidence: "medium", explanation }
  );
}

export function diagnoseNotObserved({ run, at, finding }: RuleInput): RuleDiagnosis {
  if (at?.type === "witness") {
    const explanation = `The witness ${at.name} gave no finding, so the world went unchecked.`;
    return { category: "test_setup", confidence: "high", explanation, fix: `Mend the witness ${at.name}.` };
  }
  if (at?.type === "model" && !isRecorded(run)) {
    const explanation = `Nothing that the harness can watch stands behind ${finding.tool}.`;
    return { category: "test_setup", confidence: "high", explanation };
  }
  const explanation = `A check needs something that the trace lacks. ${finding.message}`;
  return { category: "missing_evidence", confidence: "high", explanation };
}
