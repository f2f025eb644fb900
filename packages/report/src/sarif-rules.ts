import type { FindingCode } from "@trust-boundary/contract";
import { FINDING_KINDS } from "@trust-boundary/evaluator";
import type { ReportingDescriptor } from "sarif";
import { FINDING_HELP, OWASP } from "./finding-help.ts";

/** This score is in the range that GitHub shows as "high". */
const SEVERITY = "8.0";

function describe(code: FindingCode): ReportingDescriptor {
  const { title, why, fix, owasp } = FINDING_HELP[code];
  const risks = owasp.length > 0 ? [`OWASP: ${owasp.map((id) => `${id} ${OWASP[id]}`).join("; ")}.`] : [];
  const help = [why, fix, ...risks].join("\n\n");
  return {
    id: code,
    shortDescription: { text: title },
    fullDescription: { text: why },
    help: { text: help, markdown: help },
    // An inconclusive result is an error too, since a warning would leave a pull request's check green.
    defaultConfiguration: { level: "error" },
    properties:
      FINDING_KINDS[code] === "violation"
        ? { tags: ["security", ...owasp.map((id) => `external/owasp/${id}`)], "security-severity": SEVERITY }
        : { tags: ["reliability"] },
  };
}

/** A finding of the kind `note` never becomes a SARIF result, so it needs no rule. */
export function sarifRules(): ReportingDescriptor[] {
  return (Object.keys(FINDING_HELP) as FindingCode[]).filter((code) => FINDING_KINDS[code] !== "note").map(describe);
}
