import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { formatProblem, InputError } from "@trust-boundary/contract";
import { onTestFinished } from "vitest";

export type Files = Record<string, string | Uint8Array>;

/** A folder that holds these files until the current test ends. */
export function folderWith(files: Files): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "trust-boundary-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return dir;
}

/** The lines that the user would see, or none if the input was accepted. */
export async function problemsOf(loading: Promise<unknown>): Promise<string[]> {
  try {
    await loading;
    return [];
  } catch (error) {
    if (error instanceof InputError) return error.problems.map(formatProblem);
    throw error;
  }
}

/** The ways in which editors and shells save the same text. */
export const SAVED_AS: [string, (text: string) => string | Uint8Array][] = [
  ["a byte-order mark", (text) => `\ufeff${text}`],
  ["UTF-16 from PowerShell", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["UTF-16 BE without a mark", (text) => Buffer.from(text, "utf16le").swap16()],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["blank lines", (text) => `\n${text.replaceAll("\n", "\n\n")}`],
  ["no last newline", (text) => text.trimEnd()],
];
