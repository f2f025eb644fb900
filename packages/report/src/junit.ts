// junit.xml: a test case for each fixture or path. Nothing is ever `skipped`, which CI systems show as harmless.
import type { Reporter, RunView } from "@trust-boundary/contract";
import { batchesOf } from "@trust-boundary/contract/spool";
import XMLBuilder from "fast-xml-builder";
import { xmlLine } from "./escape.ts";
import { detailsOf, evidenceOf, labelOf, nameOf, type Outcome, Outcomes, whyEmpty } from "./outcomes.ts";
import { RULES } from "./rules.ts";

const BATCH = 200;
const FORMAT = {
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  format: true,
  suppressEmptyNode: true,
  // Or a category named "true" would become an attribute with no value, which is not XML.
  suppressBooleanAttributes: false,
};

function problemOf(outcome: Outcome): object {
  const { faults, status } = outcome;
  const lines = [
    ...faults.flatMap(({ code, messages }) => [
      ...messages.map((message) => `${code}: ${message}`),
      `Why it matters: ${RULES[code].why}`,
      ...(outcome.path ? [] : [`Next: ${RULES[code].fix}`]),
    ]),
    ...detailsOf(outcome).map(([label, value]) => `${label}: ${value}`),
    `Evidence: ${evidenceOf(outcome)}`,
  ];
  return {
    "@type": faults[0]?.code ?? status,
    "@message": xmlLine(`${labelOf(outcome)}: ${faults[0]?.messages[0] ?? nameOf(outcome)}`),
    "#text": lines.map(xmlLine).join("\n"),
  };
}

function testCaseOf(outcome: Outcome, suite: string): object {
  const { category, location, status, path } = outcome;
  return {
    "@name": xmlLine(nameOf(outcome)),
    "@classname": xmlLine(category && !path ? category : suite),
    "@file": xmlLine(location.file),
    "@line": location.line,
    ...(status !== "pass" && { [status === "fail" ? "failure" : "error"]: problemOf(outcome) }),
  };
}

/** A suite with no test is green almost everywhere. */
function emptyCase(why: string, suite: string): object {
  const error = { "@type": "NOTHING_CHECKED", "@message": xmlLine(why), "#text": xmlLine(why) };
  return { "@name": RULES.NOTHING_CHECKED.title, "@classname": suite, error };
}

export function junitReporter(): Reporter {
  const outcomes = new Outcomes();
  return {
    file: "junit.xml",
    add: (view) => outcomes.add(view),
    *finish(run: RunView) {
      const { total, fail, pass, agent } = run.summary;
      const suite = run.scan ? "trust-boundary-scan" : "trust-boundary";
      const empty = whyEmpty(run);
      const tests = Math.max(total, 1);
      const counts = { "@tests": tests, "@failures": fail, "@errors": tests - pass - fail };
      const linesOf = (testcase: object[]): string[] => {
        const testsuite = { "@name": xmlLine(agent), ...counts, "@skipped": 0, testcase };
        return new XMLBuilder(FORMAT)
          .build({ testsuites: { "@name": suite, ...counts, testsuite } })
          .trimEnd()
          .split("\n");
      };
      // The builder makes whole documents, so each batch is cut out of one: two lines open it, and two close it.
      const frame = linesOf([emptyCase(empty ?? "", suite)]);
      const text = (lines: string[]): string => `${lines.join("\n")}\n`;
      yield text(['<?xml version="1.0" encoding="UTF-8"?>', ...frame.slice(0, empty === undefined ? 2 : -2)]);
      for (const batch of batchesOf(outcomes.settle(run), BATCH))
        yield text(linesOf(batch.map((each) => testCaseOf(each, suite))).slice(2, -2));
      yield text(frame.slice(-2));
    },
  };
}
