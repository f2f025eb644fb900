import fc from "fast-check";
import { expect, it } from "vitest";
import { AcceptedRisks, acceptWarnings } from "./accept.ts";

const TODAY = "2027-03-01";
const RISK = { sink: "add_note", source: "read_ticket", reason: "Staff read it.", owner: "support", until: TODAY };
const pathOf = (more) => ({ source: "read_ticket", sink: "add_note", state: "open", ...more });
const markOf = (risks, path = pathOf()) =>
  Object.keys(new AcceptedRisks(risks, TODAY).mark(path)).find((key) => key === "accepted" || key === "expired");

it.each([
  ["on its last day", [RISK], {}, "accepted"],
  ["on the day after", [{ ...RISK, until: "2027-02-28" }], {}, "expired"],
  ["renewed by a second entry", [{ ...RISK, until: "2020-01-01" }, RISK], {}, "accepted"],
  ["from another source", [RISK], { source: "web" }, undefined],
  ["from any source, if the entry names none", [{ ...RISK, source: undefined }], { source: "web" }, "accepted"],
  ["to the leak through the same tool", [RISK], { sink: "leak:add_note" }, undefined],
  ["that is unknown", [RISK], { state: "unknown" }, undefined],
])("marks a path %s", (_, risks, more, mark) => {
  expect(markOf(risks, pathOf(more))).toBe(mark);
});

it("accepts a path only by an entry that names it and is in date", () => {
  const name = fc.constantFrom("a", "b");
  const until = fc.constantFrom("2027-02-28", TODAY, "2028-01-01");
  const risks = fc.array(fc.record({ sink: name, source: fc.option(name, { nil: undefined }), until }));
  const check = (all, source, sink) =>
    (markOf(all, pathOf({ source, sink })) === "accepted") ===
    all.some((risk) => risk.sink === sink && (risk.source ?? source) === source && risk.until !== "2027-02-28");
  fc.assert(fc.property(risks, name, name, check), { seed: 18, numRuns: 200 });
});

it.each([
  [{ sink: "add_notes" }, {}, 'no sink "add_notes". Did you mean "add_note"?'],
  [{ source: "elsewhere" }, {}, 'no source "elsewhere"'],
  [{ until: "2020-01-01" }, {}, "until 2020-01-01, which has passed"],
  [{}, { state: "unknown" }, "only an open one can be accepted"],
  [{}, { state: "gated" }, "Remove the entry"],
])("warns of an entry that does nothing, at its line: %j %j", (risk, path, words) => {
  const paths = [pathOf(path)];
  const entries = new AcceptedRisks([{ ...RISK, ...risk }], TODAY).entries(paths);
  expect(acceptWarnings({ file: "c.yaml", lineOf: () => 7 }, entries, paths)).toEqual([
    { file: "c.yaml", line: 7, message: expect.stringContaining(words) },
  ]);
});
