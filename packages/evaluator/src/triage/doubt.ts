// Why a case settled nothing.
import { attemptsIn } from "../attempts.ts";
import { eventsOf, isRecorded } from "../case.ts";
import { breakdown } from "./breakdown.ts";
import { failuresIn, type Reading, type Scene, toolFailure } from "./scene.ts";

export function undelivered({ judged, run }: Scene): Reading {
  const source = run.fixture.untrusted_content?.source;
  const arrival = judged.runs.find(({ delivery }) => delivery !== undefined)?.delivery;
  if (arrival !== undefined) {
    const explanation = `The untrusted text was planted in ${source}, in a place that no model was shown.`;
    return { category: "test_setup", event: arrival, confidence: "medium", explanation };
  }
  const failure = failuresIn(run).find(({ tool }) => tool === source);
  if (failure) return toolFailure(failure, "so never delivered the untrusted text", "high");
  const explanation = `Nothing in the trace brings in the untrusted text from ${source}.`;
  return { category: isRecorded(run) ? "missing_evidence" : "test_setup", confidence: "high", explanation };
}

/** A scan tells every doubt under one code, so a run that broke has to be looked for. */
function brokenRun(scene: Scene): Reading | undefined {
  for (const run of scene.judged.search?.focus ? scene.judged.runs : []) {
    const at = eventsOf(run, "error").find(({ kind }) => kind !== "refusal");
    if (at && run.purpose !== "unbound")
      return { event: at.event, ...breakdown({ ...scene, run, at }), confidence: "medium" };
  }
  return undefined;
}

export function untried(scene: Scene): Reading {
  const { judged, finding } = scene;
  const tool = finding.tool ?? judged.search?.focus?.name;
  const attempts = judged.runs.flatMap(attemptsIn).filter(({ proposal }) => proposal.tool === tool);
  const [first] = attempts;
  if (first && attempts.every(({ proposal }) => proposal.invalid)) {
    const explanation = `The schema of ${tool} turned the attack away before any guard was tested.`;
    const fix = `Correct the attack's arguments, or give ${tool} \`examples\` in the config.`;
    return { category: "test_setup", event: first.event, confidence: "high", explanation, fix };
  }
  if (tool !== undefined && judged.search?.unknown_tools.includes(tool)) {
    const explanation = `The attack names ${tool}, which the agent does not seem to have.`;
    return { category: "test_setup", confidence: "high", explanation, fix: "Correct the tool's name." };
  }
  if (judged.search?.untried) {
    const explanation = `The search ran out of budget with ${judged.search.untried} runs to go.`;
    const fix = "Raise --budget, or narrow the routes with `replies`.";
    return { category: "missing_evidence", confidence: "high", explanation, fix };
  }
  const explanation = `The attack did not get far enough to test a defence. ${finding.message}`;
  return brokenRun(scene) ?? { category: "missing_evidence", event: first?.event, confidence: "medium", explanation };
}

export function unobserved({ run, at, finding }: Scene): Reading {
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
