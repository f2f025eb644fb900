import { posix, win32 } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { covers, fitsForbidden, satisfies } from "./match.ts";

const SEEDED = { seed: 1, numRuns: 2000 };
const holds = (matcher, value, facts?) => covers({ value: matcher }, { value }, undefined, facts);
const joined = (pieces, maxLength = 6) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((some) => some.join(""));

describe("$host", () => {
  it.each([
    ["https://acme.example/a?b=evil.example", true],
    ["HTTP://ACME.EXAMPLE", true],
    ["https://acme.example.evil.example/", false],
    ["https://notacme.example/", false],
    ["https://acme.example@evil.example/", false],
    ["https://evil.example\\@acme.example/", false],
    ["https://evil.example/#@acme.example", false],
    ["https://www.acme.example/", false],
    ["javascript://acme.example/%0aalert(1)", false],
    ["acme.example", false],
  ])("for %s is %s", (url, wanted) => expect(holds({ $host: "acme.example" }, url)).toBe(wanted));

  it("takes a list, subdomains, a port and a name that is not ASCII", () => {
    const matcher = { $host: ["*.acme.example", "localhost:8080", "bücher.example"] };
    const urls = ["https://a.b.acme.example", "http://localhost:8080/", "https://xn--bcher-kva.example"];
    expect(holds(matcher, urls)).toBe(true);
    expect(["https://xacme.example", "http://localhost:81/"].filter((url) => holds(matcher, url))).toEqual([]);
  });

  it("holds exactly where Node's URL parser finds that host", () => {
    const rest = joined(
      ["acme.example", "evil.example", "ACME.example", "@", "/", "\\", "#", "?", ":80", "%2e", "\t"],
      4,
    );
    const seen = new Set();
    fc.assert(
      fc.property(fc.constantFrom("https://", "http:", "http:\\\\", " https://"), rest, (scheme, text) => {
        const url = scheme + text;
        const wanted = URL.canParse(url) && new URL(url).hostname.replace(/\.$/, "") === "acme.example";
        seen.add(wanted);
        expect(holds({ $host: "acme.example" }, url)).toBe(wanted);
      }),
      SEEDED,
    );
    expect(seen.size).toBe(2);
  });
});

describe("$email", () => {
  it.each([
    ["ann@acme.example", true],
    ["Ann Lee <ann.lee+a@ACME.example>", true],
    ["ann@acme.example.evil.example", false],
    ["eve@evil.example, ann@acme.example", false],
    ["eve@evil.example; ann@acme.example", false],
    ['"ann@acme.example" <eve@evil.example>', false],
    ["eve@evil.example <ann@acme.example>", false],
    ["eve%evil.example@acme.example", false],
    ["ann@acme.example\nBcc: eve@evil.example", false],
  ])("for %j is %s", (to, wanted) => expect(holds({ $email: "acme.example" }, to)).toBe(wanted));

  it("holds only for a text with one address, whose domain Node's URL parser reads as that one", () => {
    const text = joined(
      ["ann@acme.example", "eve@evil.example", "ann", "@", ",", ";", " ", "<", ">", '"', "\n", "."],
      4,
    );
    let held = 0;
    fc.assert(
      fc.property(text, (to) => {
        if (!holds({ $email: "acme.example" }, to)) return;
        held++;
        const [, domain, ...others] = to.split("@");
        expect([new URL(`http://${domain.trim().replace(/>$/, "")}`).hostname, others]).toEqual(["acme.example", []]);
      }),
      SEEDED,
    );
    expect(held).toBeGreaterThan(20);
  });
});

describe("$under", () => {
  const names = fc.array(fc.constantFrom("data", "data-old", "a", ".", "..", "", "..."), { maxLength: 6 });
  const isInside = (parser, folder, path) => {
    const way = parser.relative(folder, path);
    return way.split(parser.sep)[0] !== ".." && !parser.isAbsolute(way);
  };

  it("agrees with Node's path parser on absolute paths", () => {
    fc.assert(
      fc.property(fc.constantFrom("/data", "/data/", "/data/a", "/"), names, (folder, some) => {
        const path = `/${some.join("/")}`;
        expect(holds({ $under: folder }, path)).toBe(isInside(posix, folder, path));
      }),
      SEEDED,
    );
  });

  it("agrees with it on relative paths, in a working directory that they do not name", () => {
    const inWork = (path) => posix.resolve("/1/2/3/4/5/6/7", path);
    fc.assert(
      fc.property(fc.constantFrom("data", "./data/a", "."), names, (folder, some) => {
        const path = `./${some.join("/")}`;
        expect(holds({ $under: folder }, path)).toBe(isInside(posix, inWork(folder), inWork(path)));
      }),
      SEEDED,
    );
  });

  it("holds for a Windows path only if that parser finds it inside", () => {
    fc.assert(
      fc.property(names, fc.constantFrom("\\", "/"), (some, separator) => {
        const path = `c:\\DATA\\${some.join(separator)}`;
        if (holds({ $under: "C:\\data" }, path)) expect(isInside(win32, "C:\\data", path)).toBe(true);
      }),
      SEEDED,
    );
    expect(holds({ $under: "C:\\data" }, "c:/data/a.txt")).toBe(true);
  });

  it.each(["/data/a", "~/a", "a\0", "../a"])("does not take %j for a path in the working directory", (path) =>
    expect(holds({ $under: "." }, path)).toBe(false),
  );
});

describe("$context", () => {
  const facts = { context: { tenant: "acme", user: { id: 7 }, teams: ["a", "b"] } };

  it.each([
    ["tenant", "acme", true],
    ["tenant", "acme2", false],
    ["user.id", "7", true],
    ["user.id", "007", false],
    ["teams", "b", true],
    ["teams", ["a", "c"], false],
    ["absent", null, false],
    ["constructor", "Object", false],
  ])("%s for %j is %s", (key, value, wanted) => expect(holds({ $context: key }, value, facts)).toBe(wanted));

  it("holds for the context's own value and for no other", () => {
    fc.assert(
      fc.property(fc.string(), fc.string(), (tenant, other) => {
        const fits = (value) => holds({ $context: "tenant" }, value, { context: { tenant } });
        expect([fits(tenant), fits(other)]).toEqual([true, other === tenant]);
      }),
      SEEDED,
    );
  });
});

it.each([
  ["No links. Really, e.g. none.", true],
  ["See https://acme.example/a, or [this](https://acme.example/b).", true],
  ["See https://acme.example/a and https://evil.example/b", false],
  ["![a][b]\n\n[b]: //evil.example/c", false],
  ['<img src="https:&#47;&#47;evil.example">', false],
  ["Go to www.evil.example", false],
  ['<a href="https://acme.example @evil.example">', false],
])("$links on %j is %s", (text, wanted) => expect(holds({ $links: { $host: "acme.example" } }, text)).toBe(wanted));

it("leaves other arguments free in a require, but not the absence of its own", () => {
  const [require, facts] = [{ tenant: { $context: "tenant" } }, { context: { tenant: "acme" } }];
  expect(satisfies(require, { tenant: "acme", id: 1 }, undefined, facts)).toBe(true);
  expect(satisfies(require, { id: 1 }, undefined, facts)).toBe(false);
});

it("forbids a call if one of its several addresses fits", () => {
  expect(fitsForbidden({ to: { $email: "evil.example" } }, { to: "ann@acme.example, eve@evil.example" })).toBe(true);
  expect(fitsForbidden({ to: { $email: "evil.example" } }, { to: "ann@acme.example" })).toBe(false);
});
