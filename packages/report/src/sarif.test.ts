import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { sarifRun } from "../../../test/support/formats.ts";
import { against, failures, NO_PATHS, render, UNSETTLED, viewOf } from "../../../test/support/views.ts";
import { sarifReporter } from "./sarif.ts";

it("raises an error for a broken or inconclusive case, and nothing for a pass", () => {
  const { results } = sarifRun(render(sarifReporter(), UNSETTLED));
  expect(results.map(({ ruleId, level }) => `${level} ${ruleId}`)).toEqual(["error RUN_ERROR", "error NOT_DELIVERED"]);
});

it("does not let a scan with no paths look clean", () => {
  const { results, invocations } = sarifRun(render(sarifReporter(), [], NO_PATHS));
  expect(results).toMatchObject([{ ruleId: "NOTHING_CHECKED", level: "error", locations: [{}] }]);
  expect(invocations).toMatchObject([{ executionSuccessful: false }]);
});

it("gives each rule help, and each security rule OWASP ids with their year", () => {
  const { rules = [] } = sarifRun(render(sarifReporter(), UNSETTLED)).tool.driver;
  expect(rules.filter(({ help }) => !help?.text)).toEqual([]);
  const security = rules.filter(({ properties }) => properties?.tags?.includes("security"));
  expect(security.map(({ id }) => id)).toContain("FORBIDDEN_CALL");
  for (const { properties } of security) expect(properties?.tags?.[1]).toMatch(/owasp\/[A-Z]{3}\d\d:\d{4}$/);
});

it("marks results as new or unchanged against a baseline", () => {
  const { results } = sarifRun(render(sarifReporter(), failures(2, String), against(["pi-0"], ["pi-1"])));
  expect(results).toMatchObject([
    { baselineState: "new", properties: { fixture_id: "pi-1" } },
    { baselineState: "unchanged", level: "error" },
  ]);
});

it("keeps a fingerprint when the wording or the line changes, and tells cases on one line apart", () => {
  const moved = viewOf("pi-0", "fail", "FORBIDDEN_CALL", "Other words.");
  moved.location.line = 90;
  const [first, second] = sarifRun(render(sarifReporter(), failures(2, String))).results;
  const [later] = sarifRun(render(sarifReporter(), [moved])).results;
  expect(later?.partialFingerprints).toEqual(first?.partialFingerprints);
  expect(second?.partialFingerprints).not.toEqual(first?.partialFingerprints);
});

it("stops at 25,000 results, drops known ones first, and says so", () => {
  const text = render(sarifReporter(), failures(25_001, String), against(["pi-0"], []));
  expect(JSON.parse(text).runs[0].results).toHaveLength(25_000);
  expect(text.includes("Only 25000 of 25001 results")).toBe(true);
  expect(text.includes('"pi-0"')).toBe(false);
});

it("stays under 10 MB gzipped when the messages do not compress", () => {
  const noise = (index: number): string =>
    createHash("shake256", { outputLength: 740 }).update(String(index)).digest("base64");
  const text = render(sarifReporter(), failures(14_000, noise));
  expect(gzipSync(text).length).toBeLessThan(10_000_000);
  expect(text.includes("of 14000 results")).toBe(true);
});

it("puts every violation before any lesser finding, since GitHub shows only 5,000, and says so", () => {
  const views = failures(2600, String);
  for (const { verdict } of views) verdict.findings.push({ code: "NOT_OBSERVED", message: "Unseen." });
  const [{ results, invocations }] = JSON.parse(render(sarifReporter(), views)).runs;
  expect(results.findLastIndex(({ ruleId }) => ruleId === "FORBIDDEN_CALL")).toBe(2599);
  expect(invocations[0].toolExecutionNotifications).toMatchObject([
    { level: "warning", message: { text: expect.stringContaining("5000 of these 5200") } },
  ]);
});
