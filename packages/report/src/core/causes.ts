// The wording of triage results, which all reports share.
import { counted, escapeForTerminal, type Problem, type Summary, type Triage } from "@trust-boundary/contract";

/** The result must be escaped, since it may hold a plugin's name and category. */
export function causeOf({ category, event, confidence, by }: Triage): string {
  const place = event === undefined ? "" : ` at event ${event}`;
  return `${category}${place}, with ${confidence} confidence${by === "rules" ? "" : `, by ${by}`}`;
}

/** A line that counts the cases by cause, or no line if every case passed. */
export function causeLines({ triage }: Summary): string[] {
  return triage
    ? [`By cause: ${triage.map(({ category, cases }) => `${cases} ${escapeForTerminal(category)}`).join(", ")}`]
    : [];
}

/** One warning for each plugin that misbehaved, on however many cases. */
export function pluginWarnings({ plugin_faults = [] }: Summary): Problem[] {
  return plugin_faults.map(({ plugin, message, cases }) => ({
    file: "plugins",
    message: `${plugin} was ignored in ${counted(cases, "case")}. In the first it ${message}`,
  }));
}
