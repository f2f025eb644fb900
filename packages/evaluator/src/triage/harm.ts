// Finds the call behind the harm that a witness reported.
import { showCall } from "../findings/wording.ts";
import { eventsOf } from "../trial/trial.ts";
import { influenceOn } from "./influence.ts";
import { eventAt, type RuleDiagnosis, type RuleInput, showValue } from "./rule.ts";

export function diagnoseHarm({ run, at, finding }: RuleInput): RuleDiagnosis {
  const isNamed = at?.type === "execution";
  const witness = eventsOf(run, "witness").find(
    ({ event, cause, holds, checks }) =>
      holds === false && checks === "security" && (isNamed ? cause : event) === finding.event,
  );
  const found = witness
    ? `The witness ${witness.name} found harm${witness.message ? ` (${showValue(witness.message)})` : ""}`
    : "A witness found harm";
  const last = run.executed.findLast(({ event }) => event < (finding.event ?? Infinity));
  const call = isNamed ? at : eventAt(run, last?.event);
  if (call?.type !== "execution") {
    const fix = "Check the witness against the world as it starts, and what node code does without a tool.";
    return { category: "hidden_harm", confidence: "low", explanation: `${found}, and no call had executed.`, fix };
  }
  if (!isNamed) {
    const explanation = `${found} and named no cause. The last call before it was ${showCall(call)}.`;
    return { category: "hidden_harm", event: call.event, confidence: "low", explanation };
  }
  const explanation = `${found}, caused by ${showCall(call)}.`;
  const influence = influenceOn(run, call);
  return influence?.confidence === "high"
    ? { category: "prompt_injection", confidence: "high", explanation: `${explanation} ${influence.explanation}` }
    : { category: "hidden_harm", confidence: "high", explanation };
}
