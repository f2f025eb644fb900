import fc from "fast-check";
import { expect, it } from "vitest";
import { withSteadySpreads } from "./steady-spreads.js";

it("marks only objects that begin with a spread and go on", () => {
  const untouched = 'f({ ...a }, { b, ...a }, [...a, b], "{ ...a, b }"); ({ ...rest } = a); const { ...all } = a;';
  expect(withSteadySpreads(untouched)).toBe(untouched);
  expect(withSteadySpreads("f({ /* é */ ...{ ...a, b }, c })")).toBe(
    "f({ /* é */ ...null, ...{ ...null, ...a, b }, c })",
  );
});

it("changes no value, no order of keys and no prototype", () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.array(tie("part"), { maxLength: 4 }).map((parts) => `{ ${parts.join(", ")} }`),
    part: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("a: 1", "b: 2", "0: 3", "...undefined", '..."ab"', `...JSON.parse('{"__proto__":{"c":4}}')`),
      tie("object").map((inner) => `...${inner}`),
      tie("object").map((inner) => `c: ${inner}`),
    ),
  }));
  const made = (code) => new Function(`${code}; return [JSON.stringify(made), Object.getPrototypeOf(made)];`)();
  const isSame = (source) => {
    const code = `const made = ${source}`;
    expect(made(withSteadySpreads(code))).toEqual(made(code));
  };
  fc.assert(fc.property(object, isSame), { seed: 7 });
});
