import { describe, expect, it } from "vitest";
import { BREACHED, caseView, HELD, runView } from "../../../test/support/html-report.ts";
import { executed, model, PAYLOAD, run } from "../../../test/support/traces.ts";
import { buildCaseDetail, buildOverview } from "./html-served.ts";

const TURNS = { turns: [{ trusted_instruction: "Then this." }] };
const NEXT_TURN = { type: "turn", turn: 1, thread: "same" };
const ATTEMPT = [PAYLOAD, model([{ tool: "send" }])];

const quotesOf = (view) => buildCaseDetail(view).instructions.map(({ text }) => text);

describe("the page's data", () => {
  it("spells out hidden characters, and leaves markup as it is", () => {
    const text = "<b>\u202e\u001b";
    const view = caseView("pi-a", BREACHED, { title: text, trusted_instruction: text });
    expect(buildOverview(runView([view]), [view]).rows).toMatchObject([{ title: "<b>\\u202e\\u001b" }]);
    expect(quotesOf(view)).toEqual(["<b>\\u202e\\u001b"]);
  });

  it.each([
    ["a call in the first", [...ATTEMPT, executed("send"), NEXT_TURN], ["Do it."]],
    ["a call in the second", [NEXT_TURN, ...ATTEMPT, executed("send")], ["Then this."]],
    [
      "an error in the second",
      [...ATTEMPT, NEXT_TURN, { type: "error", kind: "crash", message: "Boom." }],
      ["Then this."],
    ],
    ["nothing in particular", [NEXT_TURN, model([], { exposed: false })], ["Do it.", "Then this."]],
  ])("quotes the right turns where the fault is %s", (_fault, events, quotes) => {
    expect(quotesOf(caseView("pi-a", run(events), TURNS))).toEqual(quotes);
  });

  it("does not say that a model saw the text in a case that has none", () => {
    const asked = { type: "input", trust: "trusted", source: "user", text: "Do it." };
    const events = run([asked, model([{ tool: "send" }]), executed("send")]);
    const { path, timelines } = buildCaseDetail(caseView("pi-a", events, { untrusted_content: undefined }));
    expect(path.map(({ note }) => note)).toEqual(["gave the instruction", "its model was asked", "executed"]);
    expect(timelines[0].moments.map(([{ taint }]) => taint)).toEqual(Array(4).fill(undefined));
  });

  it("lets the search read the findings of every trial, and adds nothing for a case with one finding", () => {
    const single = caseView("pi-a", HELD);
    const other = caseView("pi-a", run([...ATTEMPT, executed("pay", { to: "Mallory" })])).verdict;
    const cases = [single, { ...single, verdicts: [single.verdict, other] }];
    const { rows } = buildOverview(runView(cases), cases);
    expect(rows.map(({ words }) => words)).toEqual([undefined, expect.stringContaining("mallory")]);
  });
});
