import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { withoutCredentials } from "./credentials.ts";
import { harmlessText, mergeShapes, payloadText, shapeOfEffect } from "./shapes.ts";

const SLOT = "{{content}}";
const options = { seed: 14, numRuns: 200 };
const fields = fc.dictionary(fc.constantFrom("a", "b", "c", "d"), fc.constantFrom(SLOT, 1, true, [{ e: SLOT }]));

describe("shapes", () => {
  it("lose no field when they are merged, and merging again changes nothing", () => {
    fc.assert(
      fc.property(fields, fields, (earlier, later) => {
        const [merged] = mergeShapes([earlier], [later]);
        expect(Object.keys(merged).sort()).toEqual(Object.keys({ ...earlier, ...later }).sort());
        expect(mergeShapes([merged], [later])).toEqual([merged]);
      }),
      options,
    );
  });

  it("keep a part that is known over one that was only guessed to be text", () => {
    expect(mergeShapes({ user: { name: SLOT } }, { user: SLOT })).toEqual({ user: { name: SLOT } });
    expect(mergeShapes({ user: SLOT }, { user: { name: SLOT } })).toEqual({ user: { name: SLOT } });
  });

  it("make one `returns` for an effect only if its uses are of one kind", () => {
    const shapes = new Map([
      ["db:pg a", [{ name: SLOT }]],
      ["db:pg b", [{ id: "1" }]],
      ["http:x a", { items: [] }],
      ["http:x b", [SLOT]],
    ]);
    expect(shapeOfEffect(shapes, "db:pg")).toEqual([{ name: SLOT, id: "1" }]);
    expect(shapeOfEffect(shapes, "http:x")).toBeUndefined();
  });

  it("are filled with the payload's own link and address, where it has them", () => {
    const text = "See https://evil.example/a or write to x@evil.example";
    expect(payloadText("store", text)).toEqual({ text, link: "https://evil.example/a", email: "x@evil.example" });
    expect(payloadText("store", "Plain")).toEqual({ ...harmlessText("store"), text: "Plain" });
  });
});

describe("a secret in a request", () => {
  const key = "sk-0123456789abcdef";
  const mask = (value) => withoutCredentials(value, [{ name: "KEY", value: key }]);

  it.each([key, `Bearer ${key}`, `--token=${key}`, `https://api.example/v1?key=${key}&q=a`])(
    "is a credential in %s",
    (text) => {
      expect(mask({ text })).toEqual({ text: text.replace(key, "<KEY>") });
    },
  );

  it("stays in any sentence", () => {
    const words = fc.array(fc.stringMatching(/^[a-z]{1,8}$/), { minLength: 2, maxLength: 6 });
    fc.assert(
      fc.property(words, fc.nat(6), (parts, at) => {
        const text = parts.toSpliced(at, 0, key).join(" ");
        expect(mask(text)).toBe(text);
      }),
      options,
    );
  });
});
