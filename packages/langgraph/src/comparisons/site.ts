// What instrumented code and the recorder agree on. The loader thread uses this too.
import type { CodeComparison } from "@trust-boundary/contract";

/** The global through which instrumented code reports. */
export const RECORDER = "__trustBoundaryComparisons";

/** What is known of a comparison from its source alone. */
export interface Site extends Pick<CodeComparison, "at" | "code" | "key" | "readsClock" | "ifTrue" | "ifFalse"> {
  /** The operator or the method's name, or else `truthy`, `switch` or `lookup`. */
  operator: string;
  /** For a method, the source of its callee, which an error message would name. */
  callee?: string;
}

/** These have no comment after them: one would part `?` from its dot, and a function's source may end with `))`. */
export const OPTIONAL = " /*tb*/?";
export const CLOSING = " /*tb*/))";

const INSERTED = / \/\*<tb\*\/.*?\/\*tb>\*\/| \/\*tb\*\/(\?|\)\))/g;

/** Marks text that is put into the project's source. The space keeps a division sign from starting a comment. */
export function inserted(text: string): string {
  return ` /*<tb*/${text}/*tb>*/`;
}

/** The source as it was before it was instrumented. */
export function withoutInserted(source: string): string {
  return source.replace(INSERTED, "");
}

export function encodeSite(site: Site): string {
  return Buffer.from(JSON.stringify(site)).toString("base64url");
}

export function decodeSite(text: string): Site {
  return JSON.parse(Buffer.from(text, "base64url").toString());
}
