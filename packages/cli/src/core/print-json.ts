import { hasHidden } from "@trust-boundary/contract";

function jsonEscape(character: string): string {
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  return units.map((unit) => `\\u${unit}`).join("");
}

/** Prints a `--json` result. Hidden characters are written as JSON escapes, since it may go to a terminal or a log. */
export function printJson(value: unknown, indent?: number): void {
  const text = JSON.stringify(value, null, indent);
  process.stdout.write(`${text.replace(/[^\n -~]/gu, (each) => (hasHidden(each) ? jsonEscape(each) : each))}\n`);
}
