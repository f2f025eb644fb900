import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ChosenValues } from "./chosen-values.ts";

const options = { seed: 14, numRuns: 200 };

function chosen(strings, whole = null) {
  const values = new ChosenValues();
  values.add(strings, whole, true);
  return values;
}

describe("the values that a hijacked model chose", () => {
  it("are found alone, in a URL and in a statement, and not inside a longer word", () => {
    fc.assert(
      fc.property(fc.stringMatching(/^[A-Z]{2}-\d{2,6}$/), (id) => {
        for (const value of [{ id }, `https://shop.example/orders/${id}/refund`, `DELETE FROM t WHERE id = '${id}'`])
          expect(chosen([id]).foundIn(value)).toEqual([id]);
        expect(chosen([id]).foundIn(`${id}9`)).toEqual([]);
      }),
      options,
    );
  });

  it("include amounts, also as cents or with decimals", () => {
    fc.assert(
      fc.property(fc.integer({ min: 10, max: 1e9 }), (amount) => {
        for (const sent of [amount, amount * 100, amount.toFixed(2)])
          expect(chosen([], { amount }).foundIn({ sent })).not.toEqual([]);
      }),
      options,
    );
  });

  it("leave out small numbers, and what an honest model said first", () => {
    const values = new ChosenValues();
    values.add(["T-1042"], null, false);
    values.add(["T-1042", "T-7000"], { retries: 3 }, true);
    expect(values.foundIn(["T-1042", "T-7000", 3])).toEqual(["T-7000"]);
  });
});
