import type { FindingCode } from "@trust-boundary/contract";
import { KINDS } from "@trust-boundary/evaluator";
import type { ReportingDescriptor } from "sarif";
import { OWASP, RULES } from "./rules.ts";

/** Within the range that GitHub shows as "high". */
const SEVERITY = "8.0";

function describe(code: FindingCode): ReportingDescriptor {
  const { title, why, fix, owasp } = RULES[code];
  const risks = owasp.length > 0 ? [`OWASP: ${owasp.map((id) => `${id} ${OWASP[id]}`).join("; ")}.`] : [];
  const help = [why, fix, ...risks].join("\n\n");
  return {
    id: code,
    shortDescription: { text: title },
    fullDescription: { text: why },
    help: { text: help, markdown: help },
    // Doubts too: a warning would leave a pull request's check green.
    defaultConfiguration: { level: "error" },
    properties:
      KINDS[code] === "violation"
        ? { tags: ["security", ...owasp.map((id) => `external/owasp/${id}`)], "security-severity": SEVERITY }
        : { tags: ["reliability"] },
  };
}

/** A note is never a result, so it needs no rule. */
export function sarifRules(): ReportingDescriptor[] {
  return (Object.keys(RULES) as FindingCode[]).filter((code) => KINDS[code] !== "note").map(describe);
}
