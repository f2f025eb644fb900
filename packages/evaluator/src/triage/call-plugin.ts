// Calls one of the user's analyzers or classifiers. Nothing that it does or returns is trusted.
import type { PluginDiagnosis, TriageContext } from "./types.ts";

/** A `fault` completes a sentence that begins "it". */
export type PluginAnswer =
  { diagnosis?: PluginDiagnosis; fault?: undefined } | { diagnosis?: undefined; fault: string };

const KEYS = ["category", "explanation", "event", "confidence", "fix"];
const CONFIDENCES: unknown[] = [undefined, "high", "medium", "low"];

function isText(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}

function flawIn(fields: Record<string, unknown>, length: number): string | undefined {
  const { category, explanation, event, confidence, fix } = fields;
  const stray = Object.keys(fields).find((key) => !KEYS.includes(key));
  if (stray !== undefined) return `the key "${stray}", which is not one of ${KEYS.join(", ")}`;
  if (!isText(category)) return "no category";
  if (!isText(explanation)) return "no explanation";
  if (fix !== undefined && !isText(fix)) return "a fix that is not text";
  const isFraction = typeof confidence === "number" && confidence >= 0 && confidence <= 1;
  if (!CONFIDENCES.includes(confidence) && !isFraction)
    return "a confidence that is not high, medium, low or a number from 0 to 1";
  const isInside = typeof event === "number" && Number.isInteger(event) && event >= 0 && event < length;
  return event === undefined || isInside ? undefined : "an event that is not in the trace";
}

function checkAnswer(value: unknown, length: number): PluginAnswer {
  if (value === undefined || value === null) return {};
  if (typeof value !== "object") return { fault: `returned a ${typeof value}, and not a diagnosis.` };
  if ("then" in value) {
    // Left unhandled, a rejection would end the host.
    Promise.resolve(value).catch(() => {});
    return { fault: "returned a promise. It has to answer at once." };
  }
  // The fields are copied, so that a getter cannot give one value to the check and another afterwards.
  const fields = { ...value };
  const flaw = flawIn(fields, length);
  return flaw === undefined ? { diagnosis: fields as PluginDiagnosis } : { fault: `returned ${flaw}.` };
}

function showThrown(thrown: unknown): string {
  try {
    return String(thrown);
  } catch {
    return "a value that has no text";
  }
}

/** The plugin gets a copy. Freezing would be safe too, but outside strict mode a change would go unreported. */
export function callPlugin<Context extends TriageContext>(
  plugin: (context: Context) => unknown,
  context: Context,
): PluginAnswer {
  if (typeof plugin !== "function") return { fault: "was not a function." };
  const text = JSON.stringify(context);
  const copy: Context = JSON.parse(text);
  try {
    const answer = checkAnswer(plugin(copy), context.trace.events.length);
    return JSON.stringify(copy) === text ? answer : { fault: "changed its argument." };
  } catch (error) {
    return { fault: `threw ${showThrown(error)}` };
  }
}
