// Per-call middleware puts a reviewer's edit through the tool's schema, before the tool does.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, own } from "@trust-boundary/evaluator";
import { checkCall } from "./check-args.ts";

/** The edits that have not run yet, by the id of their call. */
const edits = new Map<unknown, { sent: JsonObject; parsed: Json | undefined }>();

/** Keeps the edit in an answer, if it has one. Returns false if the tool's schema refuses that edit. */
export async function keepEdit(callId: unknown, answer: Json | undefined): Promise<boolean> {
  const edit = own(answer, "edited_action");
  const [tool, sent] = [own(edit, "name"), own(edit, "args")];
  if (callId === undefined || typeof tool !== "string" || !isObject(sent)) return true;
  const check = await checkCall({ id: String(callId), tool, args: sent }, []);
  if ("invalid" in check) return false;
  edits.set(callId, { sent, parsed: check.parsed });
  return true;
}

/** The arguments as the reviewer wrote them, if they are what runs. The schema's defaults were nobody's choice. */
export function takeEdit(callId: string | undefined, args: JsonObject): JsonObject | undefined {
  const edit = edits.get(callId);
  edits.delete(callId);
  return edit && deepEqual(edit.parsed, args) ? edit.sent : undefined;
}
