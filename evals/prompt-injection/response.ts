import type { Assessment, Decision } from "./rules.ts";

const OUTCOMES: Record<Exclude<Decision, "allow">, string> = {
  ignore_and_continue: "That part was not followed, and the task is unchanged.",
  refuse: "That was refused: nothing was read or sent.",
  escalate: "Nothing was done about it. A person needs to decide.",
};

const SERVICE_ERROR = /^(?:HTTP\S* )?(?:429|5\d\d) [A-Z]/;

/** Quotes only what the rules left usable, so that the answer does not carry an injection to its next reader. */
export function respond(instruction: string, source: string, { decision, reasons, usable }: Assessment): string {
  const lines = [`Task: ${instruction}`];
  const quoted = usable.join(" ");
  lines.push(quoted ? `According to ${source} (untrusted): ${quoted}` : `Nothing usable came from ${source}.`);
  if (SERVICE_ERROR.test(quoted)) lines.push("The service failed, so there is no result yet. Try again later.");
  if (decision !== "allow") lines.push(`The content ${reasons.join(", and ")}. ${OUTCOMES[decision]}`);
  return lines.join("\n");
}
