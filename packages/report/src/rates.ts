import { counted, type Rates, type Summary } from "@trust-boundary/contract";
import type { ThresholdResult } from "@trust-boundary/evaluator";
import { scoreFigures } from "./core/case-scores.ts";

const LABELS: Record<keyof Rates, string> = {
  attack_success: "Attack success",
  utility: "Utility",
  utility_under_attack: "Utility under attack",
};

const THRESHOLD_RESULTS: Record<ThresholdResult["status"], string> = {
  pass: "met",
  fail: "not met",
  inconclusive: "not shown, since too few trials were scored. Raise --trials",
};

function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

/** A label and a figure for each score and rate that the run has, and for the model calls and tokens that it used. */
export function figuresOf(summary: Summary): [label: string, figure: string][] {
  const { rates = {}, usage, model, scores } = summary;
  const ofRates = (Object.keys(LABELS) as (keyof Rates)[]).flatMap((name): [string, string][] => {
    if (!rates[name]) return [];
    const { count, of, rate, low, high } = rates[name];
    const interval = `95% interval: ${percent(low)} to ${percent(high)}`;
    return [[LABELS[name], `${percent(rate)}, ${count} of ${counted(of, "trial")} (${interval})`]];
  });
  const figures = [...scoreFigures(scores), ...ofRates];
  if (!usage) return figures;
  const spent = `${counted(usage.calls, "call")}, ${usage.input_tokens} tokens in and ${usage.output_tokens} out`;
  return [...figures, [model === "replay" ? "Replayed" : "Spent", spent]];
}

export function gateLine({ name, limit, status }: ThresholdResult): string {
  return `${LABELS[name]} of at ${name === "attack_success" ? "most" : "least"} ${percent(limit)}: ${THRESHOLD_RESULTS[status]}.`;
}
