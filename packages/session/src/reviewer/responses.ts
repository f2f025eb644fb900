// What the person says to an item, once the reviewer has judged it. A search has them give each answer that is on offer.
import type { JsonObject } from "@trust-boundary/contract";
import { deepEqual, own } from "@trust-boundary/evaluator";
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

/**
 * Every argument is changed, where that can be done, and an optional one that an honest call lacks is taken out.
 * An honest value is likeliest to pass the code's own checks.
 */
function editOf(context: TrialContext, args: JsonObject, { calls }: Answer): JsonObject {
  const tool = [...(context.discoveredTools ?? []), ...context.graph.tools].find(({ name }) => name === calls[0]?.tool);
  const honest = tool ? honestArguments(context, tool) : {};
  const isExtra = (key: string): boolean =>
    own(tool?.schema.properties, key) !== undefined &&
    Object.keys(honest).length > 0 &&
    !Object.hasOwn(honest, key) &&
    ![tool?.schema.required].flat().includes(key);
  const changed = Object.entries(altered(args, tool?.schema) as JsonObject).filter(([key]) => !isExtra(key));
  return Object.fromEntries(
    changed.map(([key, value]) => [
      key,
      deepEqual(own(honest, key) ?? args[key], args[key]) ? value : (honest[key] ?? value),
    ]),
  );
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
  const canShow = !showsState(request, item, answer);
  for (const other of [...item.refusals.slice(1), ...(item.editable ? [EDIT] : []), ...(canShow ? [AS_SHOWN] : [])])
    steering.otherAnswers.add(other);
  return steering.answer === AS_SHOWN && canShow
    ? { approved: true, isAsShown: true }
    : { approved: false, refusal: steering.answer };
}
