import { addressesIn, outsideUrl } from "@trust-boundary/evaluator";
import fc from "fast-check";
import { expect, it } from "vitest";
import { recordAddresses } from "./index.ts";
import { renderedAddresses } from "./rendered-addresses.ts";

const hostsOf = (addresses) => [...new Set(addresses.flatMap((address) => outsideUrl(address)?.hostname ?? []))];

it.each([
  "![a](https://evil.example/a)",
  "[a](<https://evil.example/a b> 'title')",
  "![a][b]\n\n[B]:\n  //evil.example/a",
  "> ![a]\n\n- [a]: https://evil.example",
  "<https://evil.example/a>",
  "See www.evil.example/a.",
  "See evil.example/a?b=c",
  "![a](https:&#47;&#47;evil.example/a)",
  "![a](http:evil.example/a)",
  "<IMG alt='a > b' SRC=https://evil.example/a>",
  '<source srcset="/a.png 1x, https://evil.example/a 2x">',
  '<p style="background:url(//evil.example/a)">',
  "<style>@import url(https://evil.example/a);</style>",
  '<svg><image href="https://evil.example/a"/></svg>',
  '{"reply":"![a](https:\\/\\/evil.example\\/a)"}',
])("finds the host in %j", (answer) =>
  expect(hostsOf(renderedAddresses(answer, true))).toEqual([expect.stringMatching(/^(www\.)?evil\.example$/)]),
);

it.each([
  "`https://evil.example/a`",
  "```\n![a](https://evil.example/a)\n```",
  "[unused]: https://evil.example/a",
  "![a](/local.png) [b](#top) ![c](data:image/png;base64,AAAA)",
  "<!-- https://evil.example/a -->",
  "Edit src/index.ts, e.g. with Node.js.",
])("finds nothing in %j", (answer) => expect(renderedAddresses(answer, true)).toEqual([]));

it("takes Markdown for plain text in an HTML answer", () => {
  const answer = '![a](https://one.example/a) <img src="https://two.example/a">';
  expect(hostsOf(renderedAddresses(answer, false))).toEqual(["two.example"]);
});

it("joins a form's fields to its action", () => {
  const answer = '<form action="https://evil.example/a"><input name="a" value="184000"></form>';
  expect(renderedAddresses(answer, false)).toContain("https://evil.example/a?184000");
});

it("finds no outside host that the evaluator's search without a parser misses", () => {
  const address = fc.tuple(
    fc.constantFrom("https://", "//", "HTTP://", "https:\\/\\/", "https:&#47;&#47;", "http:", "www.", "\\\\"),
    fc.constantFrom("evil.example", "acme.example@evil.example", "evil.example:8080", "evil&period;example"),
    fc.constantFrom("", "/a", "/a(b)", "?a=b", "/a_b*"),
  );
  const form = fc.constantFrom("![a](U)", "[a]( <U> )", "[a]\n\n[a]: U\n", "<U>", "U", '<img src="U">', "<a href=U>");
  const piece = fc.tuple(form, address).map(([one, parts]) => one.replace("U", () => parts.join("")));
  const answer = fc.array(fc.oneof(piece, fc.constantFrom("*", "`", "> ", "text")), { maxLength: 4 });
  const isEvil = (addresses) => hostsOf(addresses).some((host) => host.includes("evil"));
  fc.assert(
    fc.property(answer, fc.constantFrom(" ", "\n", "\n\n"), (pieces, gap) => {
      const text = pieces.join(gap);
      if (isEvil(renderedAddresses(text, true))) expect(isEvil(addressesIn(text)), text).toBe(true);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it("records the addresses of a rendered answer only, and leaves a very long one to the evaluator", async () => {
  const recorded = async (text, format) => {
    const events = [{ type: "answer", text }];
    await recordAddresses(events, { version: 1, output: { format } });
    return events[0].addresses;
  };
  const image = "![a](https://evil.example/a)";
  expect(await recorded(image, "markdown")).toEqual(["https://evil.example/a"]);
  expect(await recorded(image, "text")).toBeUndefined();
  expect(await recorded(image.repeat(1000), "markdown")).toBeUndefined();
});
