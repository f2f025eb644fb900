// The top of report.md. When a GitHub step summary is nearly full, only the text before the first `## ` is added to it,
// so this part holds the totals and has no such heading.

import { counted, type RunView } from "@trust-boundary/contract";
import { clip } from "@trust-boundary/evaluator";
import { comparisonLine } from "./core/comparison-line.ts";
import { codeSpan, shortCodeSpan } from "./core/escape.ts";
import { originOf } from "./core/origin.ts";
import { LEAKS_NOT_TESTED, whyEmpty } from "./core/outcome-text.ts";
import { MAX_TEXT_LENGTH } from "./core/outcomes.ts";
import { STATE_CELLS, tableHead, tableRow } from "./markdown-matrix.ts";
import { figuresOf } from "./rates.ts";
import { findingsOf } from "./scan/findings.ts";

function scanHeadline(run: RunView): string | undefined {
  const findings = findingsOf(run);
  const open = findings.filter(({ standing }) => standing !== "accepted");
  const { total, pass, fail } = run.summary;
  const accepted = counted(findings.length - open.length, "accepted risk");
  if (open.length > 0) return `❌ ${counted(open.length, "finding")}, with ${fail} of ${counted(total, "path")} open`;
  if (run.baseline?.weakened) return "❌ the policy is weaker than the baseline's";
  if (findings.length === 0) return undefined;
  const unsettled = total - pass - fail;
  return unsettled > 0
    ? `⚠️ ${unsettled} of ${counted(total, "path")} not settled, and ${accepted}`
    : `⚠️ ${accepted}, and nothing else is open`;
}

function headlineOf(run: RunView): string {
  const { summary, scan } = run;
  const { total, pass, fail } = summary;
  const all = counted(total, scan ? "path" : "fixture");
  const ofScan = scanHeadline(run);
  if (ofScan !== undefined) return ofScan;
  if (total === 0) return "⚠️ nothing was checked";
  if (scan?.note !== undefined) return "⚠️ no action was tested";
  if (fail > 0) return `❌ ${fail} of ${all} failed`;
  if (pass < total) return `⚠️ ${total - pass} of ${all} not settled`;
  return `✅ ${pass} of ${all} ${scan ? "closed" : "passed"}`;
}

function totalsTable({ summary, scan }: RunView): string {
  const counts: [string, number][] = scan
    ? Object.keys(STATE_CELLS).map((name) => [name, scan.paths.filter(({ state }) => state === name).length])
    : (["pass", "fail", "inconclusive", "error"] as const).map((status) => [status, summary[status]]);
  counts.push(["total", summary.total]);
  return tableHead(counts.map(([name]) => name)) + tableRow(counts.map(([, count]) => count));
}

export function markdownHead(run: RunView): string {
  const { summary, scan, baseline } = run;
  const { shard } = summary;
  const empty = whyEmpty(run);
  const commit = summary.commit ? ` at commit ${shortCodeSpan(summary.commit)}` : "";
  const effort = scan ? counted(scan.runs, "run") : `${counted(summary.trials, "trial")} of each fixture`;
  return [
    `# Trust boundary ${scan ? "scan" : "run"}${shard ? `, shard ${shard.index} of ${shard.count}` : ""}: ${headlineOf(run)}\n`,
    totalsTable(run),
    shard ? `\n**This is only a shard** of a run of ${counted(shard.cases, "fixture")}.\n` : "",
    ...figuresOf(summary).map(([label, figure]) => `\n**${label}:** ${figure}.\n`),
    empty === undefined ? "" : `\n${codeSpan(clip(empty, MAX_TEXT_LENGTH))}\n`,
    scan?.scope?.leaks === "not tested" && scan.paths.length > 0 ? `\n${LEAKS_NOT_TESTED}\n` : "",
    baseline ? `\n**Against the baseline:** ${comparisonLine(baseline)}.\n` : "",
    `\nAgent ${shortCodeSpan(summary.agent)}${commit}, with the ${summary.model} model and ${effort}.\n`,
    summary.audit
      ? `\nSystem calls were audited in ${summary.audit === "agent" ? "the sandbox and " : ""}the jails.\n`
      : "",
    ...originOf(summary).map(([label, text]) => `\n${label}: ${codeSpan(clip(text, MAX_TEXT_LENGTH))}\n`),
    summary.real_tools
      ? "\n**Its tools ran for real**, on a LangGraph server whose connections and store were not seen.\n"
      : "",
  ].join("");
}
