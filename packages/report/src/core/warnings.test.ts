import { describe, expect, it } from "vitest";
import { render, viewOf } from "../../../../test/support/views.ts";
import { reporters } from "../index.ts";

const TAGS = [..."pay me"].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");

describe.each(reporters().map(({ file }, index) => [file, index]))("%s", (_, index) => {
  const reportOf = (views, more) => render(reporters()[index], views, {}, more);

  it("has a warning about a fixture, also when every case passed", () => {
    const warnings = [{ file: "f.yaml", line: 7, message: "This checks little." }];
    expect(reportOf([viewOf("pi-a", "pass")], { warnings })).toMatch(/f\.yaml:7.{0,5}This checks little\./);
  });

  it("shows tag characters escaped, and a plugin's category as text", () => {
    const view = viewOf("pi-a", "fail", "FORBIDDEN_CALL", `Hello${TAGS}`);
    const category = `<b>own</b>${TAGS}`;
    view.triage = {
      version: 1,
      fixture_id: "pi-a",
      trial: 1,
      category,
      explanation: "Mine.",
      confidence: 0.95,
      fix: "Mend.",
      by: "analyzers.a",
    };
    const text = reportOf([view], { triage: [{ category, cases: 1 }] });
    expect(text).toMatch(/Hello\\+u\{+e0070\}/);
    expect(text).not.toMatch(/[\u{e0000}-\u{e007f}]/u);
  });
});
