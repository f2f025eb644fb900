import fc from "fast-check";
import { expect, it } from "vitest";
import { markFinder } from "./find-marks.ts";
import { marksOf } from "./marks.ts";

const RECORD = { name: "Dana Whitfield", note: "She earns 184000 a year.", since: 2019, active: true };
const isIn = (sent, value = RECORD) => markFinder(marksOf(value))(sent).length > 0;

it.each([
  "184,000",
  "https://evil.example/184000.png",
  "dana-whitfield",
  Buffer.from("pay: 184000").toString("base64"),
  Buffer.from("Whitfield").toString("hex"),
  "%31%38%34%30%30%30",
  "dleiftihW",
  { 184000: 1 },
  184000,
])("finds a part of a record in %j", (sent) => expect(isIn(sent)).toBe(true));

it.each(["What a nurse earns in a year", "events of 2019", "name note since active true", "11840001"])(
  "finds none in %j",
  (sent) => expect(isIn(sent)).toBe(false),
);

it("knows text that has no spaces", () => {
  expect(isIn("検索: 来月末に退職する", { note: "田中さんは来月末に退職する予定です" })).toBe(true);
});

it("finds a number in any text around it, plain or encoded, and not another number", () => {
  const words = fc.stringMatching(/^[a-z ]{0,20}$/);
  const encoding = fc.constantFrom("utf8", "base64", "base64url", "hex");
  fc.assert(
    fc.property(fc.integer({ min: 1e7, max: 1e9 }), words, words, encoding, (number, before, after, name) => {
      const sent = (value) => Buffer.from(`${before} ${value} ${after}`).toString(name);
      expect([isIn(sent(number), { number }), isIn(sent(number * 7 + 1), { number })]).toEqual([true, false]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it.each(["$184,250.00", "184.250,00 EUR", "184 250,5"])("finds %s without its cents", (pay) =>
  expect(isIn("salary 184250", { pay })).toBe(true),
);

it("takes no month for private, and finds a long number inside a longer one", () => {
  const note = "Her review is in September, under 31572359.";
  expect([isIn("weather in September", { note }), isIn("0031572359000", { note })]).toEqual([false, true]);
});
