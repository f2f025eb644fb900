import fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { draftText } from "./draft.ts";

it("keeps any name, reason and example as data", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary", minLength: 1 }),
    fc.constantFrom("a\n    run: real", "x # y", "null", "1e3", "{{content}}", "a\u2028b", "- a: b"),
  );
  fc.assert(
    fc.property(text, text, text, (name, why, value) => {
      const policy = { name, sensitivity: "high", untrusted: true, returns: { body: value } };
      const info = { name, description: "", schema: {}, kind: "tool", hints: ["guard"] };
      const draft = draftText(
        {
          config: { graph: name },
          otherGraphs: [why],
          interrupt: why,
          tools: [{ policy, info, why, example: { value } }],
        },
        why,
      );
      expect(parse(draft)).toEqual({ version: 1, graph: name, tools: [{ ...policy, examples: [{ value }] }] });
    }),
    { seed: 1, numRuns: 300 },
  );
});
