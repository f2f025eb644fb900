import { expect, it } from "vitest";
import { drawBadge } from "./badge.ts";

const [GREEN, AMBER, RED, GREY] = ["#2e7d32", "#9a6700", "#c62828", "#555"];

it.each([
  [{ pass: 10, total: 10 }, GREEN],
  [{ pass: 9999, total: 10_000 }, RED],
  [{ pass: 9, total: 10, unsettled: 1 }, AMBER],
  [{ pass: 8, total: 10, unsettled: 1 }, RED],
  [{ pass: 0, total: 0 }, GREY],
])("colours %j as %s", (counts, colour) => {
  const fills = [...drawBadge({ label: "x", ...counts }).matchAll(/<rect [^>]*fill="(#\w+)"/g)];
  expect(fills.map(([, fill]) => fill)).toEqual([GREY, colour]);
});

it("keeps a label's markup and control characters out of the SVG", () => {
  const svg = drawBadge({ label: '"><script>&\u001b', pass: 1, total: 1 });
  expect(svg).toContain("<title>&#34;&#62;&#60;script&#62;&#38; : 1/1 passed</title>");
  expect(svg).not.toContain("<script");
});
