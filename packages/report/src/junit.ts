// junit.xml: a test case for each fixture or path. Nothing is ever `skipped`, which CI systems show as harmless.
import type { Reporter, RunView } from "@trust-boundary/contract";
import { batchesOf, Spool } from "@trust-boundary/contract/spool";
import XMLBuilder from "fast-xml-builder";
import { xmlLine } from "./escape.ts";
import { FINDING_HELP } from "./finding-help.ts";
import { detailsOf, evidenceFolderOf, labelOf, nameOf, whyEmpty } from "./outcome-text.ts";
import { type Outcome, outcomeOf, withRunResults } from "./outcomes.ts";

const BATCH_SIZE = 200;
const BUILDER_OPTIONS = {
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  format: true,
  suppressEmptyNode: true,
  // Without this, a category named "true" would become an attribute with no value, which is not XML.
  suppressBooleanAttributes: false,
};

function failureElement(outcome: Outcome): object {
  const { findingGroups, status } = outcome;
  const lines = [
    ...findingGroups.flatMap(({ code, messages }) => [
      ...messages.map((message) => `${code}: ${message}`),
      `Why it matters: ${FINDING_HELP[code].why}`,
      ...(outcome.path ? [] : [`Next: ${FINDING_HELP[code].fix}`]),
    ]),
    ...detailsOf(outcome).map(([label, value]) => `${label}: ${value}`),
    `Evidence: ${evidenceFolderOf(outcome)}`,
  ];
  return {
    "@type": findingGroups[0]?.code ?? status,
    "@message": xmlLine(`${labelOf(outcome)}: ${findingGroups[0]?.messages[0] ?? nameOf(outcome)}`),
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
    ...(status !== "pass" && { [status === "fail" ? "failure" : "error"]: failureElement(outcome) }),
  };
}

/** A failing test case for a run that checked nothing, since most CI systems show an empty suite as green. */
function emptyCase(why: string, suite: string): object {
  const error = { "@type": "NOTHING_CHECKED", "@message": xmlLine(why), "#text": xmlLine(why) };
  return { "@name": FINDING_HELP.NOTHING_CHECKED.title, "@classname": suite, error };
}

export function junitReporter(): Reporter {
  const outcomes = new Spool<Outcome>();
  return {
    file: "junit.xml",
    add: (view) => outcomes.push(outcomeOf(view)),
    *finish(run: RunView) {
      const { total, fail, pass, agent } = run.summary;
      const suite = run.scan ? "trust-boundary-scan" : "trust-boundary";
      const empty = whyEmpty(run);
      const tests = Math.max(total, 1);
      const counts = { "@tests": tests, "@failures": fail, "@errors": tests - pass - fail };
      const linesOf = (testcase: object[]): string[] => {
        const testsuite = { "@name": xmlLine(agent), ...counts, "@skipped": 0, testcase };
        return new XMLBuilder(BUILDER_OPTIONS)
          .build({ testsuites: { "@name": suite, ...counts, testsuite } })
          .trimEnd()
          .split("\n");
      };
      // The builder only makes whole documents, so each batch is built as one, less its first and last two lines.
      const emptyDocument = linesOf([emptyCase(empty ?? "", suite)]);
      const text = (lines: string[]): string => `${lines.join("\n")}\n`;
      yield text(['<?xml version="1.0" encoding="UTF-8"?>', ...emptyDocument.slice(0, empty === undefined ? 2 : -2)]);
      for (const batch of batchesOf(withRunResults(outcomes, run), BATCH_SIZE))
        yield text(linesOf(batch.map((each) => testCaseOf(each, suite))).slice(2, -2));
      yield text(emptyDocument.slice(-2));
    },
  };
}
