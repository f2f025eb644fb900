import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { reachFrom } from "./reach.ts";

/** Runs code that has `held` and `other` in scope, and walks from what it returns. */
function walk(code) {
  const [held, other] = [{}, {}];
  const { values, isComplete } = reachFrom([
    new Function("held", "other", `const sibling = () => other; ${code}`)(held, other),
  ]);
  return { held: values.has(held), other: values.has(other), isComplete };
}

/** Each makes a value that holds `X`. */
const HOLDERS = [
  "((x) => () => x)(X)",
  "((x) => { const helper = () => x.run(); return () => helper(); })(X)",
  "({ field: X })",
  "[X]",
  "new Map([['key', X]])",
  "new Set([X])",
  "Promise.resolve({ x: X })",
  "new Proxy({ x: X }, {})",
  "Object.create({ x: X })",
  "(function () {}).bind(X)",
  "(function () {}).bind(null, X)",
  "new (class { #x; constructor(x) { this.#x = x; } })(X)",
  "((x) => new (class extends (class { run() { return x; } }) {})())(X)",
  "((x) => ({ get value() { return x; } }))(X)",
  "((table) => (name) => table[name])({ x: X })",
];

describe("what a value can reach", () => {
  it("includes what is held in any nesting of holders, and not what only shares their scope", () => {
    const property = fc.property(fc.array(fc.constantFrom(...HOLDERS), { minLength: 1, maxLength: 4 }), (holders) => {
      const code = holders.reduce((inner, holder) => holder.replace("X", inner), "held");
      expect(walk(`return ${code};`), code).toEqual({ held: true, other: false, isComplete: true });
    });
    fc.assert(property, { seed: 3, numRuns: 150 });
  });

  it("takes from a module only the export that is named", () => {
    const code = "const lib = { __esModule: true, get held() { return held; }, other }; return () => lib.held.run();";
    expect(walk(code)).toEqual({ held: true, other: false, isComplete: true });
  });

  it.each([
    "return () => import('./tools.js');",
    "return () => require('./tools.js');",
    "return (function () { return () => this.run(); }).call(held);",
    "const hidden = new WeakMap(); return (key) => hidden.get(key);",
  ])("is incomplete for %s", (code) => expect(walk(code).isComplete).toBe(false));
});
