import { expect, it } from "vitest";
import { junitElements } from "../../../test/support/formats.ts";
import { against, failures, NO_PATHS, render, UNSETTLED, viewOf } from "../../../test/support/views.ts";
import { junitReporter } from "./junit.ts";

it("reports an inconclusive or broken case as an error, never as skipped", () => {
  const [, suite, ...rest] = junitElements(render(junitReporter(), UNSETTLED));
  expect(suite?.attributes).toMatchObject({ tests: "3", failures: "0", errors: "2", skipped: "0" });
  expect(rest.map(({ name }) => name)).toEqual(["testcase", "testcase", "error", "testcase", "error"]);
});

it("reports a scan with no paths as one error", () => {
  const [, suite, , error] = junitElements(render(junitReporter(), [], NO_PATHS));
  expect(suite?.attributes).toMatchObject({ tests: "1", errors: "1" });
  expect(error).toMatchObject({ name: "error", text: "No tools were found." });
});

it("keeps a known failure a failure", () => {
  const elements = junitElements(render(junitReporter(), failures(2, String), against(["pi-0"], ["pi-1"])));
  const messages = elements.filter(({ name }) => name === "failure").map(({ attributes }) => attributes.message);
  expect(messages).toEqual(["FAIL (known): 0", "FAIL (regressed): 1"]);
});

it("gives every suite and case a time in seconds, which leaves out the waits between runs", () => {
  const timed = viewOf("pi-timed", "pass");
  timed.trace.events = [0, 9000].flatMap((ms) => [
    { type: "run", purpose: "task", ms },
    { type: "answer", text: "", ms: ms + 625 },
  ]);
  const timesIn = (xml: string): unknown[] => junitElements(xml).map(({ attributes }) => attributes.time);
  expect(timesIn(render(junitReporter(), [timed, viewOf("pi-fixed", "pass")]))).toEqual([
    "1.250",
    "1.250",
    "1.250",
    "0.000",
  ]);
  expect(timesIn(render(junitReporter(), [], NO_PATHS)).slice(0, 3)).toEqual(["0.000", "0.000", "0.000"]);
});
