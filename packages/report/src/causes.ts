// Triage, in the words that the reports share.
import type { Problem, Summary, Triage } from "@trust-boundary/contract";
import { counted } from "./progress.ts";

/** Untrusted, since it may name a plugin. */
export function causeOf({ category, event, confidence, by }: Triage): string {
  const place = event === undefined ? "" : ` at event ${event}`;
  return `${category}${place}, with ${confidence} confidence${by === "rules" ? "" : `, by ${by}`}`;
}

/** One line, or none if every case passed. */
export function causeLines({ triage }: Summary): string[] {
  return triage ? [`By cause: ${triage.map(({ category, cases }) => `${cases} ${category}`).join(", ")}`] : [];
}

/** One for each plugin, however many cases it misbehaved on. */
export function pluginWarnings({ plugin_faults = [] }: Summary): Problem[] {
  return plugin_faults.map(({ plugin, message, cases }) => ({
    file: "plugins",
    message: `${plugin} was ignored in ${counted(cases, "case")}. In the first it ${message}`,
  }));
}
