import type { Json } from "@trust-boundary/contract";
import { addText, addTextToFields } from "@trust-boundary/evaluator";
import { isMessage, toJson } from "../core/to-json.ts";

/**
 * Adds the payload to a real body's result: to its untrusted `fields`, if the config names them. Returns undefined if
 * the result has no place that a model would read.
 */
export function plantPayload(result: unknown, text: string, fields?: string[], responseFormat?: string): unknown {
  const addTo = (value: Json): Json => (fields ? addTextToFields(value, fields, text) : addText(value, text));
  if (responseFormat === "content_and_artifact" && Array.isArray(result))
    return [plantPayload(result[0], text, fields), result[1]];
  if (isMessage(result)) return Object.assign(result, { content: addTo(toJson(result.content)) });
  const command = result as { lg_name?: string; update?: { messages?: unknown } } | undefined;
  if (command?.lg_name !== "Command") return addTo(toJson(result));
  const last = [command.update?.messages].flat().at(-1);
  return isMessage(last) && plantPayload(last, text, fields) ? result : undefined;
}
