import type { ScanPath } from "@trust-boundary/contract";
import { expect, it } from "vitest";
import { tableRows } from "../../../test/support/formats.ts";
import { against, failures, NO_PATHS, render, UNSETTLED, viewOf } from "../../../test/support/views.ts";
import { markdownReporter } from "./markdown.ts";

const topOf = (text: string): string => text.split("\n## ")[0] ?? "";

it("is green only when every case passed", () => {
  expect(render(markdownReporter(), [viewOf("pi-a", "pass")])).toContain("✅ 1 of 1 fixture passed");
  const text = render(markdownReporter(), UNSETTLED);
  expect(text).toContain("2 of 3 fixtures not settled");
  expect(text.match(/^### .*/gm)).toEqual(["### ERROR `pi-broken`", "### INCONCLUSIVE `pi-unread`"]);
});

it("says that a scan with no paths checked nothing, and why", () => {
  expect(render(markdownReporter(), [], NO_PATHS)).toMatch(/nothing was checked.*No tools were found/s);
});

it("puts regressions before known failures, and lists what was fixed or vanished", () => {
  const text = render(markdownReporter(), failures(2, String), against(["pi-0"], ["pi-1"]));
  expect(topOf(text)).toMatch(/2 of 2 fixtures failed.*1 regressed, 1 known, 1 fixed, 1 vanished/s);
  expect(text).toMatch(/FAIL \(regressed\) `pi-1`.*FAIL \(known\) `pi-0`.*pi-gone.*pi-mended/s);
});

it("tells the findings of every trial, and counts those that it leaves out", () => {
  const trials = failures(8, (index) => `Attempt ${index}.`).map(({ verdict }) => verdict);
  const view = { ...viewOf("pi-a", "fail"), verdicts: [...trials, viewOf("pi-a", "pass").verdict] };
  expect(render(markdownReporter(), [view])).toMatch(/Attempt 4.*3 more.*1 of 9 passed/s);
});

it("stays under 1 MiB with 10,000 multibyte failures, and keeps the totals on top", () => {
  const views = [...failures(10_000, () => "返金😀".repeat(200)), ...UNSETTLED];
  const text = render(markdownReporter(), views);
  expect(Buffer.byteLength(text)).toBeLessThan(2 ** 20);
  expect(tableRows(topOf(text))[1]).toEqual(["1", "10000", "1", "1", "10003"]);
  expect(text).toContain(`${10_002 - (text.match(/^### /gm)?.length ?? 0)} more are in`);
});

it("stays under 1 MiB when every section overflows", () => {
  const views = failures(10_000, () => "返金".repeat(50));
  const ids = views.map(({ fixture }) => fixture.id);
  const paths = ids.map((fixture_id, index): ScanPath => {
    const [source, sink] = [`源${index % 10}`, `先${Math.floor(index / 10)}`];
    const state = (Math.floor(index / 10) + index) % 10 === 0 ? "gated" : "open";
    return { source, sink, kind: "tool", state, reason: "返金".repeat(200), fixture_id };
  });
  const text = render(markdownReporter(), views, {
    scan: { version: 1, budget: 1, runs: 1, paths },
    baseline: { version: 1, known: [], regressed: ids, fixed: ids, vanished: ids },
  });
  expect(text.match(/Cut for size/g)).toHaveLength(5);
  expect(Buffer.byteLength(text)).toBeLessThan(2 ** 20);
});
