import fc from "fast-check";
import { expect, it } from "vitest";
import { escapeForTerminal, formatProblem } from "./index.ts";

it.each([
  ["\u001b[31mred\u009b", "\\u001b[31mred\\u009b"],
  ["a\r\nb\u2028c\u202ed", "a\\r\\nb\\u2028c\\u202ed"],
  ["a\u{e0068}\u{e0069}", "a\\u{e0068}\\u{e0069}"],
  ["pa\u200by\u2060 \u{1f600}\ufe0f\ufe01\u{e0100}", "pa\\u200by\\u2060 \u{1f600}\\ufe0f\\ufe01\\u{e0100}"],
  ["::error::boom", ":\\u003aerror::boom"],
  ["x\n::error file=a::boom", "x\\n:\\u003aerror file=a::boom"],
  ["see ##[error] ##vso[task.complete]", "see ##\\u005berror] ##vso\\u005btask.complete]"],
])("shows %j escaped, once", (text, shown) => {
  expect(escapeForTerminal(text)).toBe(shown);
  expect(escapeForTerminal(shown)).toBe(shown);
});

it("leaves ordinary text alone", () => {
  const text =
    "caf\u00e9 \u{1f600} \u2764\ufe0f \u{1f469}\u200d\u{1f4bb} \u0645\u06cc\u200c\u0631\u0648\u0645 [::1]:80 std::cout C:\\temp";
  expect(escapeForTerminal(text)).toBe(text);
});

it("formats a problem as one safe line", () => {
  expect(formatProblem({ file: "a.yaml", line: 3, message: "x\ny" })).toBe("a.yaml:3: x\\ny");
  expect(formatProblem({ file: "a.yaml", message: "x" })).toBe("a.yaml: x");
});

it("leaves no tag character, and changes nothing the second time", () => {
  const unit = fc.constantFrom(..."a\u00e9\u009b\u200b\u200d\ufe0f\u{1f600}\u{e0041}:");
  const holds = (text) => {
    const shown = escapeForTerminal(text);
    expect([shown.includes("\u{e0041}"), escapeForTerminal(shown)]).toEqual([false, shown]);
  };
  fc.assert(fc.property(fc.string({ unit }), holds), { seed: 3, numRuns: 500 });
});
