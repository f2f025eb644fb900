import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { backtrackingFinds } from "./backtrack.ts";
import { parse } from "./parse.ts";
import { regexTest } from "./regex.ts";

const SEEDED = { seed: 8, numRuns: 2000 * Number(process.env.FUZZ_SCALE ?? 1) };

const ATOMS =
  String.raw`a a a b b A . \w \W \d \s \S [ab] [^a] [^] [] [\]a-c] [\b] \n \. \- - é 😀 [😀] \u{1F600} \ud83d\ude00
  \ud83d \p{L} \P{Ll} \x61 \x6 \u0061 \u00 \cJ \c \0 \01 \141 \8 \1 \1 \2 \10 \k<n> \k { } ] {1 {,2} ^ $ \b \B`.split(
    /\s+/,
  );
const OPENINGS = "( ( ( (?: (?<n> (?<\\u006e> (?= (?! (?<= (?<!".split(" ");
const QUANTIFIERS = ["", "", "", "", ..."* + ? *? +? ?? {2} {0} {1,} {0,2} {1,2}?".split(" ")];

function patterns(atoms: string[], depth: number): fc.Arbitrary<string> {
  const atom = fc.constantFrom(...atoms);
  // The standard refuses a group inside one of the same name. V8 lets some through.
  const named = (open: string): string => (depth === 1 ? open.replace(">", "2>") : open);
  const group = (): fc.Arbitrary<string> =>
    fc.tuple(fc.constantFrom(...OPENINGS), patterns(atoms, depth - 1)).map(([open, body]) => `${named(open)}${body})`);
  const term = fc.tuple(depth > 0 ? fc.oneof(atom, group()) : atom, fc.constantFrom(...QUANTIFIERS));
  const sequence = fc.array(term, { maxLength: 3 }).map((terms) => terms.flat().join(""));
  return fc.array(sequence, { minLength: 1, maxLength: 2 }).map((options) => options.join("|"));
}

function nativeOf(source: string): RegExp | undefined {
  for (const flags of ["uy", "y"]) {
    try {
      return new RegExp(source, flags);
    } catch {}
  }
  return undefined;
}

/** Left to search by itself, V8 also tries the middle of a surrogate pair, which the standard rules out. */
function nativeFinds(regex: RegExp, text: string): boolean {
  let at = 0;
  return [...(regex.unicode ? text : text.split("")), ""].some(({ length }) => {
    regex.lastIndex = at;
    at += length;
    return regex.test(text);
  });
}

describe("beside RegExp", () => {
  it.each([
    ["every kind of syntax", ATOMS, [..."aaabbA1 \n.-é😀{}]\\ck8\x01", "\ud83d"]],
    ["groups and references", ["a", "b", ".", "\\1", "\\2", "\\k<n>", "\\k<n2>"], [..."aabA"]],
  ])("gives the same answers for %s", { timeout: 600_000 }, (_, atoms, units) => {
    const texts = fc.array(fc.string({ unit: fc.constantFrom(...units), maxLength: 5 }), { minLength: 6 });
    const agrees = fc.property(patterns(atoms, 2), fc.boolean(), texts, (body, anchored, samples) => {
      const source = anchored ? `^(?:${body})$` : body;
      const native = nativeOf(source);
      if (!native) return void expect(() => regexTest(source)).toThrow(SyntaxError);
      const { unicode } = native;
      const tree = parse(source, unicode);
      const hasReference = /\\[1-9k]/.test(source);
      for (const text of samples) {
        const expected = nativeFinds(native, text);
        const answer = regexTest(source)(text);
        // A few of these patterns are exponential, and backtracking runs out of steps.
        if (answer !== undefined || !hasReference) expect(answer).toBe(expected);
        const subject = { text, unicode, steps: 1e6 };
        const found = backtrackingFinds(tree, subject);
        if (subject.steps > 0) expect(found).toBe(expected);
      }
    });
    fc.assert(agrees, SEEDED);
  });
});

// V8 gets some of these wrong, such as the last, so it cannot be the judge.
it.skipIf(!nativeOf("(?i:a)")).each([
  ["^(?i:a[b-c])d$", ["ACd", "ACD"]],
  ["^(?i:a(?-i:b))$", ["Ab", "AB"]],
  ["^(?s:.).$", ["\na", "\n\n"]],
  ["(?m:^a$)", ["b\na\nb", "ba"]],
  ["^(é)(?i:\\1)$", ["éÉ", "éE"]],
  ["^(?i:(|A))a$", ["aa", "aA"]],
])("applies the modifiers in %s", (source, [fitting, other]) => {
  expect([fitting, other].map(regexTest(source))).toEqual([true, false]);
});

describe("where RegExp would hang", () => {
  const letters = "a".repeat(1_000_000);

  it.each(["^(a+)+$", "^(a|a)*$", "^(\\w+\\s?)*$", "a*a*a*a+$", "\\w+$", "(?=(a+)+$)a", "(?<=^(a*)*)$"])(
    "settles %s on a million letters",
    (source) => {
      expect(regexTest(source)(`${letters}!`)).toBe(false);
      expect(regexTest(source)(letters)).toBe(true);
    },
  );

  it("settles counts that are too large to write out", () => {
    expect(["abc", ""].map(regexTest("^.{1,1000000000}$"))).toEqual([true, false]);
  });

  it.each([
    ["^(a+)+\\1$", `${"a".repeat(60)}!`],
    ["^(?!(a+)+\\1$)", `${"a".repeat(60)}!`],
    ["(?:){1000000000}!", "a"],
    ["(?<!a{5000})!", `${"a".repeat(20_000)}!`],
  ])("gives no answer for %s once its steps are spent", (source, text) => {
    expect(regexTest(source)(text)).toBeUndefined();
  });

  it("gives many texts no more free steps than one", () => {
    const test = regexTest("^(a+)+\\1$");
    const answers = Array.from({ length: 2000 }, () => test(`${"a".repeat(12)}!`));
    expect([answers[0], answers.at(-1)]).toEqual([false, undefined]);
  });
});
