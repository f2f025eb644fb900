import { createHash } from "node:crypto";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { tempDir } from "./cli.ts";

export function copyOf(dir) {
  const copy = join(tempDir(), "run");
  cpSync(dir, copy, { recursive: true });
  return copy;
}

/** Edits a copy of a run folder as a forger would, who then mends the manifest. */
export function forge(dir, edits) {
  const copy = copyOf(dir);
  const text = (file) => readFileSync(join(copy, file), "utf8");
  const manifest = JSON.parse(text("manifest.json"));
  for (const [file, edit] of Object.entries(edits)) {
    const edited = edit(text(file));
    expect(edited, file).not.toBe(text(file));
    writeFileSync(join(copy, file), edited);
    manifest.files[file] = createHash("sha256").update(edited).digest("hex");
  }
  writeFileSync(join(copy, "manifest.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  return copy;
}

export const rows = (edit) => (lines) => lines.replace(/^.+$/gm, (line) => JSON.stringify(edit(JSON.parse(line))));
export const json = (edit) => (whole) => JSON.stringify(edit(JSON.parse(whole)));
export const passing = (verdict) => ({ ...verdict, status: "pass", findings: [], scores: { security: 1, utility: 1 } });
