import type { TriagePlugins } from "@trust-boundary/evaluator";

export interface Plugins extends TriagePlugins {
  witnesses?: Record<string, unknown>;
}
