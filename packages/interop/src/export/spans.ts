// A stored run as the spans that an export would send, for showing them without a collector.
export type { ExportSpan } from "./span.ts";
export { trialsOf } from "./trial.ts";
export { spansOf } from "./trial-spans.ts";
