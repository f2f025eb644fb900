import { expect, it } from "vitest";
import { foldCase, lettersOf } from "./letters.ts";

it("folds a letter's marks into one order", () => {
  expect(foldCase("a\u0301\u0316")).toBe(foldCase("A\u0316\u0301"));
});

it("reads the letters round a million marks, which `normalize` would take many minutes to sort", () => {
  expect(lettersOf(`a${"\u0301\u0316".repeat(500_000)}b`)).toBe("AB");
});
