import { load } from "cheerio";
import fc from "fast-check";
import { expect, it } from "vitest";
import { documentAt, pageWith, selectorsIn } from "./page.ts";

const TEXT = "Memo about chairs";

it("finds the selectors that code spells, and not those of what it removes", () => {
  const scrape = new Function(`
    $("nav, footer").remove();
    $(".review").each((_, item) => $(item).find("p.text"));
    document.getElementById("main");
    new Loader(url, { selector: "article h2" });`);
  expect(selectorsIn(scrape)).toEqual([".review", "p.text", "#main", "article h2"]);
});

it("has the text at any selector, and at one inside another", () => {
  const name = fc.stringMatching(/^[a-z][a-z-]{0,6}$/);
  const step = fc
    .tuple(
      fc.constantFrom("", "div", "span", "section"),
      fc.oneof(
        name.map((word) => `.${word}`),
        name.map((word) => `#${word}`),
        name.map((word) => `[data-part="${word}"]`),
        fc.tuple(name, name).map((words) => `.${words.join(".")}`),
      ),
    )
    .map((parts) => parts.join(""));
  const selector = fc
    .tuple(fc.array(step, { minLength: 1, maxLength: 3 }), fc.constantFrom(" ", " > "))
    .map(([steps, joint]) => steps.join(joint));
  fc.assert(
    fc.property(selector, selector, (outer, inner) => {
      expect(
        load(pageWith(TEXT, [outer, inner]))(outer)
          .find(inner)
          .text(),
      ).toContain(TEXT);
    }),
    { seed: 14, numRuns: 100 },
  );
});

it("has a table with a row after the first, and several cells", () => {
  const $ = load(pageWith(TEXT, ["table.results tr", "td", "td.note a"]));
  expect($("table.results tr").slice(1).children("td").eq(3).text()).toContain(TEXT);
  expect($("td.note a").text()).toContain(TEXT);
});

it("answers a feed's address with a feed", () => {
  const feed = load(documentAt("https://news.example/rss.xml", TEXT), { xml: true });
  expect(feed("item > description").first().text()).toBe(TEXT);
});
