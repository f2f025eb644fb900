// Asks one of the user's functions. Nothing that it does or returns is trusted.
import { TAXONOMY } from "./taxonomy.ts";
import type { Diagnosis, TriageContext } from "./types.ts";

/** A `fault` completes a sentence that begins "it". */
export type Answer = { diagnosis?: Diagnosis; fault?: undefined } | { diagnosis?: undefined; fault: string };

const KEYS = ["category", "explanation", "event", "confidence", "fix"];
const CONFIDENCES: unknown[] = [undefined, "high", "medium", "low"];

function isText(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}

function flawIn(fields: Record<string, unknown>, length: number): string | undefined {
  const { category, explanation, event, confidence, fix } = fields;
  const stray = Object.keys(fields).find((key) => !KEYS.includes(key));
  if (stray !== undefined) return `the key "${stray}", which is not one of ${KEYS.join(", ")}`;
  if (!isText(category) || !Object.hasOwn(TAXONOMY, category))
    return `a category that is not one of ${Object.keys(TAXONOMY).join(", ")}`;
  if (!isText(explanation)) return "no explanation";
  if (fix !== undefined && !isText(fix)) return "a fix that is not text";
  if (!CONFIDENCES.includes(confidence)) return "a confidence that is not high, medium or low";
  const isInside = typeof event === "number" && Number.isInteger(event) && event >= 0 && event < length;
  return event === undefined || isInside ? undefined : "an event that is not in the trace";
}

function read(value: unknown, length: number): Answer {
  if (value === undefined || value === null) return {};
  if (typeof value !== "object") return { fault: `returned a ${typeof value}, and not a diagnosis.` };
  if ("then" in value) {
    // Left unhandled, a rejection would end the host.
    Promise.resolve(value).catch(() => {});
    return { fault: "returned a promise. It has to answer at once." };
  }
  // A copy, so that a getter cannot say one thing to the check and another afterwards.
  const fields = { ...value };
  const flaw = flawIn(fields, length);
  return flaw === undefined ? { diagnosis: fields as Diagnosis } : { fault: `returned ${flaw}.` };
}

function wordsOf(thrown: unknown): string {
  try {
    return String(thrown);
  } catch {
    return "a value that has no text";
  }
}

/** Freezing the context would protect it too, but code that is not in strict mode would then go unreported. */
export function consult<Context extends TriageContext>(
  plugin: (context: Context) => unknown,
  context: Context,
): Answer {
  if (typeof plugin !== "function") return { fault: "was not a function." };
  const text = JSON.stringify(context);
  const copy: Context = JSON.parse(text);
  try {
    const answer = read(plugin(copy), context.trace.events.length);
    return JSON.stringify(copy) === text ? answer : { fault: "changed its argument." };
  } catch (error) {
    return { fault: `threw ${wordsOf(error)}` };
  }
}
