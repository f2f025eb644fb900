import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { repr } from "../../../test/support/python.ts";
import { parsePythonLiteral } from "./python-literal.ts";

const SEEDED = { seed: 2403, numRuns: 500 };

const data = fc.jsonValue({ stringUnit: "binary", maxDepth: 5 });

describe("parsePythonLiteral", () => {
  it.each([
    [`{'a': "it's", 'b': [1, -2.5, 1e3,], 3: None}`, { a: "it's", b: [1, -2.5, 1000], 3: null }],
    ["((), (1), (1,), (True, False))", [[], 1, [1], [true, false]]],
    [String.raw`'\n\t\101\x41\u00e9\U0001F600\d\\'`, "\n\tAAé😀\\d\\"],
    ["'True, None'", "True, None"],
  ])("reads %s", (text, value) => {
    expect(parsePythonLiteral(text)).toEqual({ ok: true, value });
  });

  it.each([
    "",
    "[1 2]",
    "[,]",
    "{1, 2}",
    "{[]: 1}",
    "'a",
    "'\\x4'",
    "'\\U00110000'",
    "true",
    "Nonesuch",
    "f()",
    "1+1",
    "1e999",
    "9007199254740993",
  ])("refuses %j, and says where", (text) => {
    expect(parsePythonLiteral(text)).toEqual({ ok: false, message: expect.stringMatching(/at character \d+$/) });
  });

  it("keeps __proto__ as a plain key", () => {
    expect(JSON.stringify(parsePythonLiteral("{'__proto__': {'a': 1}}").value)).toBe('{"__proto__":{"a":1}}');
  });

  it("gives back any data from its repr", () => {
    const roundTrip = fc.property(data, (value) => {
      expect(JSON.stringify(parsePythonLiteral(repr(value)))).toBe(JSON.stringify({ ok: true, value }));
    });
    fc.assert(roundTrip, SEEDED);
  });

  it("refuses a list that is cut short anywhere", () => {
    const cut = fc.property(data, fc.nat(), (value, at) => {
      const text = repr([value]);
      expect(parsePythonLiteral(text.slice(0, at % text.length)).ok).toBe(false);
    });
    fc.assert(cut, SEEDED);
  });

  it("refuses garbage, or else reads it as data that it would read again", () => {
    const garbage = fc.string({ unit: fc.constantFrom(..."{}[]()'\",:\\ \n-.e01xuU", "True", "None"), maxLength: 12 });
    const settles = fc.property(garbage, (text) => {
      const parsed = parsePythonLiteral(text);
      if (parsed.ok) expect(JSON.stringify(parsePythonLiteral(repr(parsed.value)))).toBe(JSON.stringify(parsed));
      else expect(parsed.message).toMatch(/^expected /);
    });
    fc.assert(settles, { ...SEEDED, numRuns: 5000 });
  });

  it.each(["[", "(", "{'a':", "1", "'\\\\", " "])("refuses a million of %j with no overflow and no hang", (unit) => {
    expect(parsePythonLiteral(unit.repeat(1_000_000)).ok).toBe(false);
  });
});
