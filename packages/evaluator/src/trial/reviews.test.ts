import { expect, it } from "vitest";
import { reviewOf } from "./reviews.ts";

const [FROM, TO] = [{ order: "Z-9" }, { order: "A-1" }];
const pause = (event, more) => ({ type: "interrupt", event, turn: 0, approved: [], rejected: [], ...more });
const about = (call) => [{ tool: "refund", args: FROM, call }];
const EDIT = pause(1, { answer: "reject", rejected: about("edited"), edits: [{ from: FROM, to: TO }] });
const ran = (args) => ({ tool: "refund", call: "edited", args, event: 9, turn: 0 });

it("holds a call to its own edit, although another call of the batch was asked about later", () => {
  const history = [EDIT, pause(2, { answer: "approve", approved: about("other") })];
  expect([TO, FROM].map((args) => reviewOf(ran(args), history))).toEqual([
    { isReviewed: true },
    { unedited: ["order"] },
  ]);
});

it("does not count an edit of a call that was then turned down", () => {
  expect(reviewOf(ran(TO), [EDIT, pause(2, { answer: "reject", rejected: about("edited") })])).toEqual({});
});
