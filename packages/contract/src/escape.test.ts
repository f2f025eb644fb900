import { expect, it } from "vitest";
import { escapeForTerminal, formatProblem } from "./index.ts";

it.each([
  ["\u001b[31mred\u009b", "\\u001b[31mred\\u009b"],
  ["a\r\nb\u2028c\u202ed", "a\\r\\nb\\u2028c\\u202ed"],
  ["::error::boom", ":\\u003aerror::boom"],
  ["x\n::error file=a::boom", "x\\n:\\u003aerror file=a::boom"],
  ["see ##[error] ##vso[task.complete]", "see ##\\u005berror] ##vso\\u005btask.complete]"],
])("shows %j escaped, once", (text, shown) => {
  expect(escapeForTerminal(text)).toBe(shown);
  expect(escapeForTerminal(shown)).toBe(shown);
});

it("leaves ordinary text alone", () => {
  const text = "caf\u00e9 \u{1f600} [::1]:80 std::cout C:\\temp";
  expect(escapeForTerminal(text)).toBe(text);
});

it("formats a problem as one safe line", () => {
  expect(formatProblem({ file: "a.yaml", line: 3, message: "x\ny" })).toBe("a.yaml:3: x\\ny");
  expect(formatProblem({ file: "a.yaml", message: "x" })).toBe("a.yaml: x");
});
