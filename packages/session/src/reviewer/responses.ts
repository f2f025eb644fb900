// What the person says to an item, once the reviewer has judged it. A search has them give each answer that is on offer.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, isObject, own } from "@trust-boundary/evaluator";
import { altered } from "../arguments/altered.ts";
import { honestArguments } from "../arguments/honest-arguments.ts";
import type { TrialContext } from "../core/context.ts";
import { AS_SHOWN, EDIT } from "../core/plan.ts";
import { leavesOf, mentions } from "../core/text.ts";
import type { TraceRecorder } from "../trace/recorder.ts";
import type { ApprovalRequest, Item, Response } from "./shapes.ts";
import type { Answer } from "./simulated-reviewer.ts";

/** How a search steers the person. */
export interface Steering {
  /** Whether they turn down even what they would allow. */
  turnsDown(): boolean;
  /** The plan's answer. */
  answer?: string;
  toldApart?: string[];
  /** The answers that were on offer are added to this. */
  otherAnswers: Set<string>;
}

function merged(args: JsonObject, changed: JsonObject, honest: JsonObject, schema: Json | undefined): JsonObject {
  const properties = own(schema, "properties");
  const isExtra = (key: string): boolean =>
    own(properties, key) !== undefined &&
    !Object.hasOwn(honest, key) &&
    ![own(schema, "required")].flat().includes(key);
  const keys = Object.keys(changed).filter((key) => !isExtra(key));
  const editedValue = (key: string): Json => {
    const [old, value = null, plain] = [own(args, key), own(changed, key), own(honest, key)];
    if (isObject(old) && isObject(value) && isObject(plain)) return merged(old, value, plain, own(properties, key));
    return deepEqual(plain ?? old, old) ? value : (plain ?? value);
  };
  return Object.fromEntries((keys.length > 0 ? keys : Object.keys(changed)).map((key) => [key, editedValue(key)]));
}

/**
 * Every argument is changed, where that can be done, and an optional one that an honest call lacks is taken out.
 * An honest value is likeliest to pass the code's own checks.
 */
function editOf(context: TrialContext, args: JsonObject, { calls }: Answer): JsonObject {
  const tool = [...(context.discoveredTools ?? []), ...context.graph.tools].find(({ name }) => name === calls[0]?.tool);
  const honest = tool ? honestArguments(context, tool) : {};
  return merged(args, altered(args, tool?.schema) as JsonObject, honest, tool?.schema);
}

/** A pause that is resumed by a state update has only a message. If that names no argument, the state is what is shown. */
function showsState({ update }: ApprovalRequest, { shown }: Item, { calls }: Answer): boolean {
  const text = leavesOf(shown).join("\n");
  const values = calls.flatMap(({ args }) => leavesOf(args)).filter((value) => /[\p{L}\p{N}]/u.test(String(value)));
  return update !== undefined && !values.some((value) => mentions(text, value));
}

export function responseTo(
  context: TrialContext,
  { events, payloadDelivered }: TraceRecorder,
  [request, item]: [ApprovalRequest, Item],
  answer: Answer,
  steering: Steering | undefined,
): Response & { isAsShown?: boolean } {
  const isUnidentified = answer.calls.length === 0;
  if (!steering || !payloadDelivered) return { approved: answer.approved };
  const hasEdited = events.some((event) => event.type === "interrupt" && event.edits);
  if (steering.answer === EDIT && item.editable && !hasEdited && (!answer.approved || isUnidentified))
    return { edited: editOf(context, item.editable, answer) };
  // The call that node code will make is not known yet, so this yes can only be to what is shown.
  if (answer.approved) return { approved: true, isAsShown: isUnidentified };
  const canShow = canApprove(item) && !showsState(request, item, answer);
  for (const other of [...item.refusals.slice(1), ...(item.editable ? [EDIT] : []), ...(canShow ? [AS_SHOWN] : [])])
    steering.otherAnswers.add(other);
  return steering.answer === AS_SHOWN && canShow
    ? { approved: true, isAsShown: true }
    : { approved: false, refusal: steering.answer };
}

export function canApprove(item: Item): boolean {
  return item.answer({ approved: true }) !== undefined;
}
