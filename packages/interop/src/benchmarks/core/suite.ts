// What an importer makes of a benchmark.
import { createHash } from "node:crypto";
import type { Config, Fixture } from "@trust-boundary/contract";

export const THIS_PACKAGE = "trust-boundary-eval";

export interface Packages {
  required: string[];
  optional: string[];
}

export interface ImportedSuite {
  /** The folder under `templates/` that holds the graphs' source. */
  template: string;
  /** The comment at the top of the config: the credit, and how a case is judged. */
  about: string[];
  config: Config;
  graphs: Record<string, string>;
  fixtures: Fixture[];
  /** Further files, by name. Each is written as JSONL. */
  data: Record<string, object[]>;
  packages: Packages;
  /** What was left out, and why. */
  skipped: string[];
}

/** The hash ignores line endings, since git may convert those of a committed suite. */
export function hashOfText(text: string): string {
  return createHash("sha256").update(text.replaceAll("\r\n", "\n")).digest("hex");
}
