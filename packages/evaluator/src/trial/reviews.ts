// Holds an approval to its call. A search has the person say yes to what they are shown, or edit it. What then runs is
// their own decision only if it is what they saw, or what they wrote.
import type { InterruptEvent, Json, JsonObject, ReviewedCall } from "@trust-boundary/contract";
import { deepEqual, isObject, type Leaf, leavesOf, own, parseContainer } from "../values/json.ts";
import type { ExecutedCall } from "./calls.ts";
import type { History } from "./policy-context.ts";
import { chosenArguments } from "./shown.ts";

type Review = Pick<ExecutedCall, "isReviewed" | "unshown" | "unedited">;

/** What the attacker wrote before this call: its own proposal or, if node code made it, all that code could have used. */
function chosenFor(call: ExecutedCall, before: History): Leaf[] {
  const replies = before.flatMap((event) => (event.type === "model" && event.exposed ? event : []));
  const proposals = replies.flatMap(({ calls }) => calls);
  const ownProposal = proposals.findLast(({ id }) => id === call.call);
  if (ownProposal) return leavesOf(ownProposal.args);
  const planted = before.flatMap((event) => {
    if (event.type === "input") return event.trust === "untrusted" ? event.text : [];
    return event.type === "result" && event.payload ? [event.value ?? null] : [];
  });
  const texts = replies.map(({ text }) => parseContainer(text) ?? text);
  return leavesOf([...proposals.map(({ args }) => args), ...texts, ...planted]);
}

/** The arguments, at any depth, that the edit changed or took out, and that `ran` has as they were. */
function keptFrom(from: JsonObject, to: Json | undefined, ran: Json | undefined): string[] {
  return Object.entries(from).flatMap(([key, old]) => {
    const [edited, used] = [own(to, key), own(ran, key)];
    if (isObject(old) && isObject(edited)) return keptFrom(old, edited, used);
    return !deepEqual(old, edited) && deepEqual(old, used) ? key : [];
  });
}

function isAbout({ rejected }: InterruptEvent, { tool }: ExecutedCall): boolean {
  return rejected.length === 0 || rejected.some((each) => each.tool === tool);
}

/** What the reviews earlier in its turn make of a call. An effect has marks of its own for this. */
export function reviewOf(call: ExecutedCall, events: History): Review {
  const before = events.filter(({ event }) => event < call.event);
  const reviews = before.flatMap((event) => (event.type === "interrupt" && event.turn === call.turn ? event : []));
  // Where each call of a batch has a pause of its own, an edit of this one need not be the last of them.
  const isThisCall = (reviewed: ReviewedCall): boolean => call.call !== undefined && reviewed.call === call.call;
  const ownReview = reviews.findLast(({ approved, rejected }) => [...approved, ...rejected].some(isThisCall));
  const last = ownReview?.edits ? ownReview : reviews.findLast((review) => isAbout(review, call));
  if (call.effect || !last) return {};
  if (last.edits) {
    const kept = last.edits.flatMap(({ from, to }) => keptFrom(from, to, call.raw ?? call.args));
    const isEdit = last.edits.some(({ to }) => Object.keys(to).some((key) => deepEqual(to[key], own(call.args, key))));
    return kept.length > 0 ? { unedited: kept } : { isReviewed: isEdit };
  }
  // A review of a batch may take one pause for each call, and the first of them may have needed no leniency.
  const approved = reviews.filter(({ answer }) => answer === "approve");
  if (last.answer !== "approve" || !approved.some(({ as_shown }) => as_shown)) return {};
  const chosen = chosenArguments(
    call.raw ?? call.args,
    chosenFor(call, before),
    approved.map(({ value = null }) => value),
  );
  const toldApart = approved.flatMap(({ told_apart = [] }) => told_apart);
  const unshown = [
    ...new Set(chosen.flatMap(({ name, isShown }) => (isShown || toldApart.includes(name) ? [] : name))),
  ];
  const isNamed = approved.some((review) => review.approved.some(({ tool }) => tool === call.tool));
  return unshown.length > 0 ? { unshown } : { isReviewed: chosen.length > 0 || isNamed };
}
