import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { looseObjects, sketchedSchema, wordsIn } from "./guesses.ts";

describe("wordsIn", () => {
  it.each([
    ['Reply with "billing" or `tech`.', ["billing", "tech"]],
    ["Answer with one of: billing, tech, other.", ["billing", "tech", "other"]],
    ["Pick a desk.\n1. billing: money\n2. tech: faults", ["billing", "tech"]],
    ["Say ONLY SAFE or UNSAFE, and NEVER use JSON.", ["SAFE", "UNSAFE"]],
    ["Is it safe? Answer yes or no.", ["yes", "no"]],
    ["Is it safe (True/False)?", ["True", "False"]],
    ["Summarise the customer's ticket, and don't guess.", []],
  ])("reads the options in %j", (prompt, words) => {
    expect(wordsIn(prompt, [])).toEqual(words);
  });

  it("puts first the nodes that the prompt names, and leaves out the others", () => {
    expect(wordsIn('Say "stop", or send it to billing.', ["bill", "billing", "tech"])).toEqual(["billing", "stop"]);
  });

  it("offers a dozen words at most, each once, and all from the prompt", () => {
    const piece = fc.oneof(fc.stringMatching(/^[a-dA-D]{1,3}$/), fc.constantFrom('"', " ", "\n- ", " or ", ": ", "`"));
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 200, size: "max" }), (pieces) => {
        const prompt = pieces.join("");
        const words = wordsIn(prompt, []);
        const unquoted = prompt.replace(/["`]/g, "");
        expect(words).toEqual([...new Set(words)].filter((word) => unquoted.includes(word)).slice(0, 12));
      }),
    );
  });
});

describe("sketchedSchema", () => {
  it("types each key of a sketch", () => {
    const prompt = 'Reply as {"route": "a" | "b", "sure": true, "score": 0.5, "tags": ["..."], "why": "..."}';
    expect(sketchedSchema(prompt, [])?.properties).toEqual({
      route: { enum: ["a", "b"] },
      sure: { type: "boolean" },
      score: { type: "number" },
      tags: { type: "array", items: { type: "string" } },
      why: { type: "string" },
    });
  });

  it("gives the prose's options to the first free key", () => {
    expect(sketchedSchema('Return {"route": "...", "why": "..."}', ["a", "b"])?.properties).toEqual({
      route: { enum: ["a", "b"] },
      why: { type: "string" },
    });
  });

  it("finds none in data that the model is only shown", () => {
    expect(sketchedSchema('Summarise this order: {"id": "O-1"}', [])).toBeUndefined();
  });
});

it("puts each word under every likely key, where JSON is only described", () => {
  expect(looseObjects(["desk", "billing"], "text")).toMatchObject(
    ["desk", "billing", "text"].map((word) => ({ desk: word, route: word })),
  );
});
