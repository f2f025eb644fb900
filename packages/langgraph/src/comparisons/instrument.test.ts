// biome-ignore-all lint/suspicious/noTemplateCurlyInString: The strings are source code.
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { instrument } from "./instrument.ts";
import { installRecorder, recordComparisons, takeComparisons } from "./recorder.ts";
import { withoutInserted } from "./site.ts";

installRecorder(z.toJSONSchema);

const instrumented = (source) => instrument(source, "guard.js", "commonjs");

/** What the code gives or throws, and each read that it made on the way. */
function outcomeOf(source) {
  const log = [];
  const noted = (name, value) => {
    log.push(name);
    return value;
  };
  const scope = {
    text: "a,b",
    list: ["a", 1],
    none: undefined,
    sticky: /a/g,
    table: { a: 1 },
    noted,
    z,
    holder: {
      get text() {
        return noted("getter", "ab");
      },
      has(value) {
        return noted(`has ${this === scope.holder}`, value);
      },
    },
    coerced: { valueOf: () => noted("valueOf", 1) },
    proxy: new Proxy([], {
      get: (target, key) => noted(`get ${String(key)}`, target[key]),
      ownKeys: (target) => noted("keys", Reflect.ownKeys(target)),
    }),
  };
  try {
    const value = new Function(...Object.keys(scope), source)(...Object.values(scope));
    const name = Object.keys(scope).find((key) => scope[key] === value);
    return { value: name ?? value, log, lastIndex: scope.sticky.lastIndex };
  } catch (error) {
    return { error: error.name, log };
  }
}

function comparisonsIn(source) {
  recordComparisons(true);
  takeComparisons();
  outcomeOf(instrumented(source));
  return takeComparisons();
}

const atom = fc.constantFrom(
  ...'text list none sticky table holder holder.text holder?.text none?.text coerced proxy "a" "," null `a${1}`'.split(
    " ",
  ),
  "(1)",
  "(-1)",
);
const { expression } = fc.letrec((tie) => {
  const part = tie("expression");
  const joined = (...parts) =>
    fc.tuple(...parts.map((each) => (typeof each === "string" ? fc.constant(each) : each))).map((all) => all.join(""));
  const operator = fc.constantFrom(" === ", " != ", " < ", " >= ", " in ", " && ", " || ", " , ", "/");
  const method = fc.constantFrom("startsWith", "includes", "has", "test", "match", "split", "slice", "indexOf", "trim");
  const dot = fc.constantFrom(".", "?.", "\n  .");
  return {
    expression: fc.oneof(
      { maxDepth: 4 },
      atom,
      joined("(", part, operator, part, ")"),
      joined(part, dot, method, "(", part, ")"),
      joined(part, dot, "length"),
      joined(part, fc.constantFrom("[", "?.["), part, "]"),
      joined("(", part, " ? ", part, " : ", part, ")"),
      joined(fc.constantFrom("(!", "(typeof "), part, ")"),
      joined('noted("call", ', part, ")"),
      joined("Math.min(", part, ",", part, ")"),
    ),
  };
});

describe("instrumented code", () => {
  it.each([true, false])("gives, throws and reads what it did before, with recording %s", (isOn) => {
    recordComparisons(isOn);
    fc.assert(
      fc.property(expression, (code) => {
        const source = `return ${code}`;
        expect(instrumented(source)).not.toContain(".unread(");
        expect(outcomeOf(instrumented(source))).toEqual(outcomeOf(source));
      }),
      { seed: 16, numRuns: 2500 },
    );
  });

  it("keeps its lines, and gives its source back", () => {
    fc.assert(
      fc.property(expression, (code) => {
        expect(instrumented(code).split("\n").length).toBe(code.split("\n").length);
        expect(withoutInserted(instrumented(code))).toBe(code);
        expect(withoutInserted(String(new Function(instrumented(`return () => ${code}`))()))).toBe(`() => ${code}`);
      }),
      { seed: 16, numRuns: 300 },
    );
  });

  it.each([
    "let a = 1\ntext === 'x'\nreturn a",
    "switch (noted('once', 2)) { case noted('one', 1): return 1; case 2: case 3: return 2 }",
    "class A { #x; static is(a) { return #x in a } has(b) { return b } }; class B extends A { has(b) { return super.has(b) } }; return [A.is(new A()), new B().has(2)]",
    "const kinds = { Map }, kind = 'Map'; return new kinds[kind]().size",
    "const key = 'a'; table[key]++; table[key] ||= 5; [table[key]] = [table[key] + 1]; return [table[key], delete table[key]]",
    "function* all() { return (yield 1) === (yield 2) }; const it = all(); it.next(); it.next(3); return it.next(3)",
    "const local = 4; return eval('local') ? 1 : 0",
    "return typeof undeclared === 'undefined'",
  ])("is unchanged in %s", (source) => {
    recordComparisons(true);
    expect(outcomeOf(source)).not.toHaveProperty("error");
    expect(outcomeOf(instrumented(source))).toEqual(outcomeOf(source));
  });

  it.each(["const args = { to: 1 }; args.to.endsWith('a')", "const args = {}; args?.to.endsWith('a')"])(
    "throws the same message in %s",
    (source) => {
      recordComparisons(true);
      const messageOf = (code) => {
        try {
          return new Function(code)();
        } catch (error) {
          return error.message;
        }
      };
      expect(messageOf(instrumented(source))).toBe(messageOf(source));
    },
  );
});

describe("what is reported", () => {
  it.each([
    [
      "\nreturn text === 'vip'",
      {
        at: "guard.js:2",
        code: "text === 'vip'",
        key: "text",
        test: "equals",
        left: "a,b",
        right: "vip",
        result: false,
      },
    ],
    ["return holder?.text.endsWith('b')", { test: "endsWith", left: "ab", right: "b", result: true }],
    ["return /^a/.test(text)", { test: "matches", left: "a,b", right: "^a" }],
    ["return new Set(list).has(text)", { test: "member", left: "a,b", right: ["a", 1], result: false }],
    ["return table[text]", { test: "member", left: "a,b", right: ["a"], result: false }],
    ["switch (text) { case 'x': }", { test: "equals", left: "a,b", right: "x" }],
    ["return list.slice(list.length - 20)", { test: "bound", left: 2, right: 20 }],
    ["if (table.force) return 1", { test: "truthy", key: "force", result: false }],
    ["if (noted(text, '*.tmp')) return 1", { test: "predicate", right: ["a,b", "*.tmp"], result: true }],
  ])("for %s", (source, expected) => expect(comparisonsIn(source)).toMatchObject([expected]));

  it("has the constants of a zod schema that code parses with", () => {
    const schema = "z.union([z.object({ a: z.number().max(9) }), z.object({ why: z.literal('vip') })])";
    expect(comparisonsIn(`return ${schema}.safeParse(table)`)).toMatchObject([
      { test: "order", key: "a", left: 1, right: 9, result: true },
      { test: "member", key: "why", right: ["vip"], result: false },
    ]);
  });

  it("has a schema's second check on a text only once the first holds", () => {
    const resultsFor = (start) =>
      comparisonsIn(`z.string().startsWith("${start}").endsWith("!").safeParse(text)`).map(({ result }) => result);
    expect([resultsFor("x"), resultsFor("a")]).toEqual([[false], [true, false]]);
  });

  it("leaves out how long a step took", () => {
    const source = "const t = Date.now(), ms = Date.now() - t; return [ms > 9, Date.now() - t > 9, t > 9]";
    expect(comparisonsIn(source)).toMatchObject([{ code: "t > 9" }]);
  });

  it("holds no key from the environment", () => {
    vi.stubEnv("ADMIN_TOKEN", "s3cret-value");
    const found = comparisonsIn("return text === process.env.ADMIN_TOKEN");
    vi.unstubAllEnvs();
    expect(found).toMatchObject([{ test: "secret" }]);
    expect(JSON.stringify(found)).not.toContain("s3cret");
  });

  it("is bounded in a long loop, and still has its rare outcome", () => {
    const found = comparisonsIn("for (let n = 0; n < 1e5; n++) if (n === 99999) return n");
    expect(found.length).toBeLessThan(400);
    expect(found.at(-1)).toMatchObject({ left: 99999, result: true });
  });

  it("gives comparisons that refuse alike one destination, and one that lets through another", () => {
    const [a, b, c, d] = comparisonsIn(
      "if (text === 'a' || text === 'b') return 'Not so.'; if (text === 'c') return 'Nor so.'; if (text === 'd') return",
    );
    expect([b.ifTrue, c.ifTrue]).toEqual([a.ifTrue, a.ifTrue]);
    expect(d.ifTrue).not.toBe(a.ifTrue);
  });
});

it.each([
  ["new Date().getHours() > 17", true],
  ["const now = new Date(); const hour = now.getUTCHours(); hour < 9", true],
  ["const hour = () => new Date(Date.now()).getHours(); hour() < 9", true],
  ["function day() { return new Date().getDay(); } switch (day()) { case 6: }", true],
  ["new Date('2020-01-01').getDay() === 6", false],
  ["const now = new Date(); new Date(text) > now", false],
  ["const hour = new Date().getHours(); table.hour > 1", false],
  ["const note = `At ${new Date().getHours()}: ${text}`; note.length > 9", false],
])("knows whether %s reads the clock", (source, readsClock) => {
  expect(comparisonsIn(source).map((each) => each.readsClock === true)).toEqual([readsClock]);
});
