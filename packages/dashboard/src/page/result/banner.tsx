import { visible } from "@trust-boundary/operator/visible";
import { SYMBOLS } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import type { Compliance } from "../../api/views.ts";
import { toneOf } from "../core/words.ts";

export function ComplianceBanner({ compliance }: { compliance: Compliance }): VNode {
  const { isCompliant, reasons, isOutOfDate } = compliance;
  const tone = toneOf(compliance);
  return (
    <section class={`ui-compliance ${tone}`} aria-label="Compliance">
      <h2>
        <span aria-hidden="true">{SYMBOLS[tone]}</span> {isCompliant ? "COMPLIANT" : "ACTION REQUIRED"}
      </h2>
      <div>
        <p>{visible(reasons.join(" "))}</p>
        {isOutOfDate && (
          <p class="ui-warning">
            The config or the agent's code has changed since this run, so this may no longer hold. Run it again.
          </p>
        )}
      </div>
    </section>
  );
}
