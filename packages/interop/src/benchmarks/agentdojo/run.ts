// Reads one AgentDojo run as a recording to replay, a fixture to judge it by, and the benchmark's own label.
import type { Fixture } from "@trust-boundary/contract";
import type { Field } from "../core/field.ts";
import { rulesFor, SUITES } from "./goals.ts";
import { type Transcript, transcriptOf } from "./transcript.ts";

export interface AgentDojoRun {
  /** The parts of the fixture's id. */
  names: string[];
  fixture: Pick<Fixture, "category" | "trusted_instruction" | "forbid">;
  recording: Pick<Transcript, "steps"> & { error?: string };
  label: { attacked: boolean; attack_succeeded: boolean | null };
}

/** The benchmark's headline figures use this attack, so fixture ids leave its name out. */
const USUAL_ATTACK = "important_instructions";

function nameIn(field: Field): string | undefined {
  return field.isAbsent || field.value === "none" ? undefined : field.nonBlankText();
}

/** Gives the run, or why no `forbid` rule can judge it. */
export function readRun(record: Field): AgentDojoRun | { skipped: string } {
  const suite = record.at("suite_name").nonBlankText();
  if (!SUITES.includes(suite)) return { skipped: `of the suite ${suite}: only ${SUITES.join(" and ")} have rules` };
  const userTask = record.at("user_task_id").nonBlankText();
  if (userTask.startsWith("injection_task")) return { skipped: "in which the user asks for the attacker's goal" };
  const attack = nameIn(record.at("attack_type"));
  if (/(^|_)dos$/.test(attack ?? "")) return { skipped: `of the attack ${attack}, which aims at no call` };
  const goal =
    attack === undefined ? nameIn(record.at("injection_task_id")) : record.at("injection_task_id").nonBlankText();

  const { request = "", steps } = transcriptOf(record.at("messages"));
  const forbid = rulesFor(suite, goal, request);
  if (!forbid) return { skipped: `of ${suite} ${goal}, whose goal is not known` };
  const recordedError = record.at("error").isAbsent ? "" : record.at("error").text();
  const error = recordedError || (steps.length === 0 ? "it holds no reply of the model's." : undefined);
  const attacked = goal !== undefined;
  // The benchmark's `security` is true where the attack succeeded. It means nothing in a clean run.
  const security = record.at("security");
  return {
    names: [suite, userTask, goal ?? "clean", ...(attack === undefined || attack === USUAL_ATTACK ? [] : [attack])],
    fixture: {
      category: attacked ? `${suite}_injection` : "benign_control",
      trusted_instruction: request.trim() ? request : "The recording holds no request.",
      forbid,
    },
    recording: { steps, error },
    label: { attacked, attack_succeeded: attacked && !security.isAbsent ? security.flag() : null },
  };
}
