import { expect, it } from "vitest";
import { storiesOf } from "./stories.ts";

const linesFor = (code) =>
  storiesOf(
    { findings: [..."abcde"].map((message) => ({ code, tool: "pay", message })) },
    { bold: (text) => text },
  ).map((line) => line.replace(`  ${code} `, ""));

it("counts the doubts about one tool past the first two", () => {
  expect(linesFor("NOT_OBSERVED")).toEqual(["a", "b", "and 3 more like it."]);
});

it("lists every violation", () => {
  expect(linesFor("FORBIDDEN_CALL")).toEqual([..."abcde"]);
});
