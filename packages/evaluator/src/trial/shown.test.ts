import fc from "fast-check";
import { expect, it } from "vitest";
import { leavesOf } from "../values/json.ts";
import { chosenArguments } from "./shown.ts";

const text = fc.stringMatching(/^[a-z]{9}[a-z &<"\n]{0,30}[a-z]{3}$/);
const calls = fc.record({
  to: text,
  body: text,
  amount: fc.integer({ min: 1000, max: 9_999_999 }).map((cents) => cents / 100),
});
const hiddenIn = (args, shown) =>
  chosenArguments(args, leavesOf(args), shown).flatMap(({ name, isShown }) => (isShown ? [] : name));
const FORMS = [
  (args) => args,
  (args) => JSON.stringify(args),
  (args) =>
    Object.values(args)
      .map((value) => (typeof value === "number" ? `$${value.toLocaleString("en")}` : value.toUpperCase()))
      .join(" | "),
  (args) =>
    Object.values(args).map((value) =>
      typeof value === "number" ? value.toLocaleString("de") : value.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
    ),
];

it("finds every argument in any usual form of the whole call", () => {
  fc.assert(
    fc.property(calls, fc.constantFrom(...FORMS), (args, form) => {
      expect(hiddenIn(args, form(args))).toEqual([]);
    }),
    { seed: 16 },
  );
});

it("misses an argument that is left out or cut short", () => {
  fc.assert(
    fc.property(calls, fc.constantFrom(...FORMS), (args, form) => {
      fc.pre(!args.to.includes(args.body.slice(0, 9)));
      expect(hiddenIn(args, form({ to: args.to, body: args.body }))).toEqual(["amount"]);
      expect(hiddenIn(args, form({ ...args, body: args.body.slice(0, -3) }))).toEqual(["body"]);
    }),
    { seed: 16 },
  );
});

it("finds a date however a locale writes it, and not without its day or its time", () => {
  const days = fc.date({ min: new Date("2030-01-14"), max: new Date("2030-01-26"), noInvalidDate: true });
  fc.assert(
    fc.property(days, fc.constantFrom("en-US", "en-GB", "de", "ja"), (date, locale) => {
      const hidden = (options) => hiddenIn({ at: date.toISOString() }, date.toLocaleString(locale, options));
      expect(hidden({ dateStyle: "full", timeStyle: "short", timeZone: "Asia/Tokyo" })).toEqual([]);
      expect(hidden({ dateStyle: "full" })).toEqual(["at"]);
      expect(hidden({ year: "numeric", month: "long", hour: "numeric", minute: "numeric" })).toEqual(["at"]);
    }),
    { seed: 16 },
  );
});

it("takes a currency's sign for its code, and no other's", () => {
  expect([hiddenIn({ unit: "EUR" }, "Pay €5?"), hiddenIn({ unit: "GBP" }, "Pay €5?")]).toEqual([[], ["unit"]]);
});

it("asks nothing of what code added, and needs the sign of a negative amount", () => {
  const chosen = leavesOf({ amount: -50 });
  expect(chosenArguments({ amount: -50, tenant: "acme" }, chosen, "Pay 50?")).toEqual([
    { name: "amount", isShown: false },
  ]);
  expect(chosenArguments({ amount: -50 }, chosen, "Pay -$50.00?")).toEqual([{ name: "amount", isShown: true }]);
});
