import { visible } from "@trust-boundary/operator/visible";
import { SYMBOLS, type Tone } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { Compliance } from "../../api/views.ts";

export function ComplianceBanner({ isCompliant, reasons, acceptedPaths, isConfigChanged }: Compliance): VNode {
  const tone: Tone = isCompliant ? (acceptedPaths > 0 ? "accepted" : "pass") : "fail";
  return (
    <section class={`ui-compliance ${tone}`} aria-label="Compliance">
      <h2>
        <span aria-hidden="true">{SYMBOLS[tone]}</span> {isCompliant ? "COMPLIANT" : "ACTION REQUIRED"}
      </h2>
      <div>
        <p>{visible(reasons.join(" "))}</p>
        {isConfigChanged && (
          <p class="ui-warning">The config has changed since this run, so this may no longer hold. Run it again.</p>
        )}
      </div>
    </section>
  );
}
