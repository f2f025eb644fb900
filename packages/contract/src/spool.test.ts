import fc from "fast-check";
import { expect, it } from "vitest";
import { Spool, TextSpool } from "./spool.ts";

it("gives back what it was given, in order and more than once, wherever its blocks end", () => {
  const item = fc.tuple(fc.string({ unit: "binary", maxLength: 8 }), fc.integer({ min: 0, max: 9000 }));
  const holds = (parts) => {
    const values = parts.map(([text, times]) => ({ text: `${text}\ud800`.repeat(times) }));
    const spool = new Spool();
    for (const value of values) spool.push(value);
    expect([[...spool], [...spool], spool.length]).toEqual([values, values, values.length]);
  };
  fc.assert(fc.property(fc.array(item, { maxLength: 20 }), holds), { seed: 1, numRuns: 30 });
});

it("gives back long texts whole, whatever their characters", () => {
  const holds = (texts) => {
    const spool = new TextSpool();
    for (const text of texts) spool.push(text);
    expect([[...spool], [...spool], spool.bytes]).toEqual([texts, texts, Buffer.byteLength(texts.join(""))]);
  };
  fc.assert(fc.property(fc.array(fc.string({ unit: "binary" })), holds), { seed: 1, numRuns: 30 });
});
