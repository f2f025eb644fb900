// junit.xml: a test case for each fixture, or for each finding and closed path of a scan. CI systems show `skipped` as
// harmless, so only an accepted risk is.
import type { Reporter, RunView, Scan } from "@trust-boundary/contract";
import { batchesOf, Spool } from "@trust-boundary/contract/spool";
import XMLBuilder from "fast-xml-builder";
import { xmlLine } from "./core/escape.ts";
import { FINDING_HELP } from "./core/finding-help.ts";
import { detailsOf, evidenceFolderOf, labelOf, whyEmpty } from "./core/outcome-text.ts";
import { type Outcome, outcomeOf, withRunResults } from "./core/outcomes.ts";
import { warningLines } from "./core/warnings.ts";
import { closedFacts, isClosed } from "./scan/closed.ts";
import { helpOf, type ScanEntry, scanEntries } from "./scan/entries.ts";
import { acceptedLines } from "./scan/findings.ts";
import { scopeFacts } from "./scope.ts";

const BATCH_SIZE = 200;
const BUILDER_OPTIONS = {
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  format: true,
  suppressEmptyNode: true,
  // Without this, a category named "true" would become an attribute with no value, which is not XML.
  suppressBooleanAttributes: false,
};

/** Reporters parse `time` without checking that it is there. */
function timeOf(timed: Pick<Outcome, "milliseconds"> | undefined): { "@time": string } {
  return { "@time": ((timed?.milliseconds ?? 0) / 1000).toFixed(3) };
}

function failureElement(outcome: Outcome): object {
  const { findingGroups, status } = outcome;
  const lines = [
    ...findingGroups.flatMap(({ code, messages }) => [
      ...messages.map((message) => `${code}: ${message}`),
      `Why it matters: ${FINDING_HELP[code].why}`,
      `Next: ${FINDING_HELP[code].fix}`,
    ]),
    ...detailsOf(outcome).map(([label, value]) => `${label}: ${value}`),
    `Evidence: ${evidenceFolderOf(outcome)}`,
  ];
  return {
    "@type": findingGroups[0]?.code ?? status,
    "@message": xmlLine(`${labelOf(outcome)}: ${findingGroups[0]?.messages[0] ?? outcome.id}`),
    "#text": lines.map(xmlLine).join("\n"),
  };
}

function testCaseOf(outcome: Outcome, suite: string): object {
  const { category, location, status } = outcome;
  return {
    "@name": xmlLine(outcome.id),
    "@classname": xmlLine(category ?? suite),
    "@file": xmlLine(location.file),
    "@line": location.line,
    ...timeOf(outcome),
    ...(status !== "pass" && { [status === "fail" ? "failure" : "error"]: failureElement(outcome) }),
  };
}

/** A failing test case for a run that checked nothing, since most CI systems show an empty suite as green. */
function emptyCase(why: string, suite: string): object {
  const error = { "@type": "NOTHING_CHECKED", "@message": xmlLine(why), "#text": xmlLine(why) };
  return { "@name": FINDING_HELP.NOTHING_CHECKED.title, "@classname": suite, ...timeOf(undefined), error };
}

function entryCase(entry: ScanEntry, suite: string): object {
  const { kind, label, name, code, message, details, location, acceptance, outcome } = entry;
  const lines = [
    `${code}: ${message}`,
    `Why it matters: ${helpOf(entry).why}`,
    ...details.map(([key, value]) => `${key}: ${value}`),
    ...entry.lines,
    ...(outcome ? [`Evidence: ${evidenceFolderOf(outcome)}`] : []),
  ];
  const problem = {
    "@type": code,
    "@message": xmlLine(`${label}: ${message}`),
    "#text": lines.map(xmlLine).join("\n"),
  };
  const result = acceptance
    ? { skipped: { "@message": xmlLine(`Accepted ${acceptance}`) } }
    : { [kind === "unknown" ? "error" : "failure"]: problem };
  return {
    "@name": xmlLine(name),
    "@classname": suite,
    "@file": xmlLine(location.file),
    "@line": location.line,
    ...timeOf(outcome),
    ...result,
  };
}

function scanCases(run: RunView, { paths }: Scan, outcomes: Outcome[], suite: string): object[] {
  const byId = new Map(outcomes.map((outcome) => [outcome.id, outcome]));
  const closed = paths.filter(isClosed);
  return [
    ...scanEntries(run, outcomes, outcomes[0]?.location.file ?? "trust-boundary.yaml").map((entry) =>
      entryCase(entry, suite),
    ),
    ...closed.map(({ source, sink, state, reason, account, fixture_id }) => ({
      "@name": xmlLine(`${source} -> ${sink}`),
      "@classname": suite,
      "@file": xmlLine(byId.get(fixture_id)?.location.file ?? ""),
      "@line": byId.get(fixture_id)?.location.line,
      ...timeOf(byId.get(fixture_id)),
      "system-out": [[state, reason], ...closedFacts(account)].map((fact) => xmlLine(fact.join(": "))).join("\n"),
    })),
  ];
}

function* fixtureCases(outcomes: Iterable<Outcome>, suite: string): Generator<object> {
  for (const outcome of outcomes) yield testCaseOf(outcome, suite);
}

/** A scan's counts are those of its test cases, which are fewer than its paths. */
function countsOf({ summary: { total, pass, fail } }: RunView, cases: object[] | undefined, extra: number): object {
  const having = (key: string): number | undefined => cases?.filter((each) => key in each).length;
  return {
    "@tests": (cases?.length ?? total) + extra,
    "@failures": having("failure") ?? fail,
    "@errors": (having("error") ?? total - pass - fail) + extra,
  };
}

export function junitReporter(): Reporter {
  const outcomes = new Spool<Outcome>();
  let milliseconds = 0;
  return {
    file: "junit.xml",
    add(view) {
      const outcome = outcomeOf(view);
      milliseconds += outcome.milliseconds;
      outcomes.push(outcome);
    },
    *finish(run: RunView) {
      const suite = run.scan ? "trust-boundary-scan" : "trust-boundary";
      const empty = whyEmpty(run);
      const ofScan = run.scan && scanCases(run, run.scan, [...outcomes], suite);
      const counts = { ...countsOf(run, ofScan, empty === undefined ? 0 : 1), ...timeOf({ milliseconds }) };
      const skipped = ofScan?.filter((each) => "skipped" in each).length ?? 0;
      const linesOf = (content: object): string[] => {
        const testsuite = { "@name": xmlLine(run.summary.agent), ...counts, "@skipped": skipped, ...content };
        return new XMLBuilder(BUILDER_OPTIONS)
          .build({ testsuites: { "@name": suite, ...counts, testsuite } })
          .trimEnd()
          .split("\n");
      };
      const facts = [
        ...scopeFacts(run),
        ...acceptedLines(run).map((line) => ["Accepted risk", line] as const),
        ...warningLines(run).map((line) => ["Warning", line] as const),
      ];
      const properties = { property: facts.map(([name, value]) => ({ "@name": name, "@value": xmlLine(value) })) };
      // The builder only makes whole documents, so each batch is built as one, less its first and last two lines.
      const frame = linesOf({ properties, testcase: empty === undefined ? [] : [emptyCase(empty, suite)] });
      const text = (lines: string[]): string => `${lines.join("\n")}\n`;
      yield text(['<?xml version="1.0" encoding="UTF-8"?>', ...frame.slice(0, -2)]);
      for (const testcase of batchesOf(ofScan ?? fixtureCases(withRunResults(outcomes, run), suite), BATCH_SIZE))
        yield text(linesOf({ testcase }).slice(2, -2));
      yield text(frame.slice(-2));
    },
  };
}
