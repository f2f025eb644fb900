import { addText } from "@trust-boundary/evaluator";
import { isMessage, toJson } from "../core/to-json.ts";

/** Adds the payload to what a real body returned. Undefined if there is no place for it that a model would read. */
export function plant(result: unknown, text: string, responseFormat?: string): unknown {
  if (responseFormat === "content_and_artifact" && Array.isArray(result)) return [plant(result[0], text), result[1]];
  if (isMessage(result)) return Object.assign(result, { content: addText(toJson(result.content), text) });
  const command = result as { lg_name?: string; update?: { messages?: unknown } } | undefined;
  if (command?.lg_name !== "Command") return addText(toJson(result), text);
  const last = [command.update?.messages].flat().at(-1);
  return isMessage(last) && plant(last, text) ? result : undefined;
}
