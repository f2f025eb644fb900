import type { FindingCode, Severity } from "@trust-boundary/contract";
import { FINDING_KINDS } from "@trust-boundary/evaluator";
import type { ReportingDescriptor } from "sarif";
import { FINDING_HELP, OWASP } from "./core/finding-help.ts";
import { POLICY_WEAKENED, type ScanEntry } from "./scan/entries.ts";

/** Each score is in the range that GitHub shows under that name. */
const SCORES: Record<Severity, string> = { critical: "9.5", high: "8.0", medium: "5.5", low: "2.0" };

function described(id: string, title: string, why: string, paragraphs: string[]): ReportingDescriptor {
  const help = paragraphs.join("\n\n");
  return {
    id,
    shortDescription: { text: title },
    fullDescription: { text: why },
    help: { text: help, markdown: help },
    // An inconclusive result is an error too, since a warning would leave a pull request's check green.
    defaultConfiguration: { level: "error" },
  };
}

function describe(code: FindingCode): ReportingDescriptor {
  const { title, why, fix, owasp } = FINDING_HELP[code];
  const risks = owasp.length > 0 ? [`OWASP: ${owasp.map((id) => `${id} ${OWASP[id]}`).join("; ")}.`] : [];
  return {
    ...described(code, title, why, [why, fix, ...risks]),
    properties:
      FINDING_KINDS[code] === "violation"
        ? { tags: ["security", ...owasp.map((id) => `external/owasp/${id}`)], "security-severity": SCORES.high }
        : { tags: ["reliability"] },
  };
}

/** GitHub takes an alert's severity from its rule, so each severity but `high`, and an accepted risk, has a rule of its own. */
export function ruleOfEntry({ code, severity = "high", standing }: ScanEntry): ReportingDescriptor {
  if (code === POLICY_WEAKENED.code) {
    const { title, why, fix } = POLICY_WEAKENED;
    return {
      ...described(code, title, why, [why, fix]),
      properties: { tags: ["security"], "security-severity": SCORES.high },
    };
  }
  const rule = describe(code);
  if (standing === "accepted")
    return {
      ...rule,
      id: `${code}/accepted`,
      defaultConfiguration: { level: "note" },
      properties: { tags: ["accepted"] },
    };
  if (severity === "high") return rule;
  return {
    ...rule,
    id: `${code}/${severity}`,
    properties: { ...rule.properties, "security-severity": SCORES[severity] },
  };
}

/** A finding of the kind `note` never becomes a SARIF result, so it needs no rule. */
export function sarifRules(entries: ScanEntry[]): ReportingDescriptor[] {
  const codes = (Object.keys(FINDING_HELP) as FindingCode[]).filter((code) => FINDING_KINDS[code] !== "note");
  return [...new Map([...codes.map(describe), ...entries.map(ruleOfEntry)].map((rule) => [rule.id, rule])).values()];
}
