// junit.xml: a test case for each fixture or path. Nothing is ever `skipped`, which CI systems show as harmless.
import type { Reporter, RunView } from "@trust-boundary/contract";
import XMLBuilder from "fast-xml-builder";
import { xmlLine } from "./escape.ts";
import { detailsOf, evidenceOf, labelOf, nameOf, type Outcome, Outcomes, whyEmpty } from "./outcomes.ts";
import { RULES } from "./rules.ts";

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
      const { fail, pass, agent } = run.summary;
      const suite = run.scan ? "trust-boundary-scan" : "trust-boundary";
      const empty = whyEmpty(run);
      const testcase =
        empty === undefined ? outcomes.settle(run).map((each) => testCaseOf(each, suite)) : [emptyCase(empty, suite)];
      const counts = { "@tests": testcase.length, "@failures": fail, "@errors": testcase.length - pass - fail };
      const testsuite = { "@name": xmlLine(agent), ...counts, "@skipped": 0, testcase };
      yield '<?xml version="1.0" encoding="UTF-8"?>\n';
      yield new XMLBuilder(FORMAT).build({ testsuites: { "@name": suite, ...counts, testsuite } });
    },
  };
}
