import type { Reporter } from "@trust-boundary/contract";
import { htmlReporter } from "./html.ts";
import { junitReporter } from "./junit.ts";
import { markdownReporter } from "./markdown.ts";
import { sarifReporter } from "./sarif.ts";

/** A fresh reporter for each report of a run folder. */
export function reporters(): Reporter[] {
  return [htmlReporter(), markdownReporter(), junitReporter(), sarifReporter()];
}
