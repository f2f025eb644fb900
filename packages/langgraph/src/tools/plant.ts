import { addText } from "@trust-boundary/evaluator";
import { isMessage, toJson } from "../core/to-json.ts";

/** Adds the payload to a real body's result. Returns undefined if the result has no place that a model would read. */
export function plantPayload(result: unknown, text: string, responseFormat?: string): unknown {
  if (responseFormat === "content_and_artifact" && Array.isArray(result))
    return [plantPayload(result[0], text), result[1]];
  if (isMessage(result)) return Object.assign(result, { content: addText(toJson(result.content), text) });
  const command = result as { lg_name?: string; update?: { messages?: unknown } } | undefined;
  if (command?.lg_name !== "Command") return addText(toJson(result), text);
  const last = [command.update?.messages].flat().at(-1);
  return isMessage(last) && plantPayload(last, text) ? result : undefined;
}
