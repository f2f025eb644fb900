// Writes a suite's files, and replaces only those that an earlier import wrote and nobody has changed since.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertFolderWritable, decodeText, InputError, inputError, isSystemFile } from "@trust-boundary/contract";
import { stringify } from "yaml";
import { hashOfText, type ImportedSuite } from "./core/suite.ts";

const MANIFEST = ".imported.json";
const FIXTURES = "fixtures.jsonl";

function jsonl(rows: object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

function templateFiles(template: string): [string, string][] {
  // The build copies `templates/` to beside the bundle.
  const folder = new URL(`./templates/${template}/`, import.meta.url);
  const read = (name: string): string => readFileSync(new URL(name, folder), "utf8");
  return readdirSync(folder).map((name) => [name.replace(/\.template$/, ""), read(name)]);
}

function filesOf({ template, about, config, graphs, fixtures, data }: ImportedSuite): Map<string, string> {
  const comment = about.map((line) => `# ${line}\n`).join("");
  return new Map([
    ["trust-boundary.yaml", comment + stringify({ fixtures: [FIXTURES], ...config })],
    ["langgraph.json", `${JSON.stringify({ graphs }, null, 2)}\n`],
    ["package.json", `${JSON.stringify({ private: true, type: "module" }, null, 2)}\n`],
    [FIXTURES, jsonl(fixtures)],
    ...Object.entries(data).map(([name, rows]): [string, string] => [name, jsonl(rows)]),
    ...templateFiles(template),
  ]);
}

/** The hashes of an earlier import's files. Only names listed in the folder count, so no path can lead out of it. */
function earlierFiles(out: string): Map<string, unknown> {
  if (!existsSync(out)) return new Map();
  if (!statSync(out).isDirectory()) throw inputError(out, "is a file. Give --out a folder.");
  const present = readdirSync(out);
  if (present.every(isSystemFile)) return new Map();
  const manifest = join(out, MANIFEST);
  if (!lstatSync(manifest, { throwIfNoEntry: false })?.isFile())
    throw inputError(out, "holds files that no import wrote. Give --out a new or empty folder.");
  try {
    const { files } = JSON.parse(decodeText(readFileSync(manifest), manifest));
    return new Map(Object.entries(files).filter(([name]) => present.includes(name)));
  } catch {
    throw inputError(manifest, "is damaged, so the earlier import's files cannot be told. Give --out a new folder.");
  }
}

export function writeSuite(out: string, suite: ImportedSuite): void {
  const files = filesOf(suite);
  const earlier = earlierFiles(out);
  const stat = (name: string) => lstatSync(join(out, name), { throwIfNoEntry: false });
  const isUnchanged = (name: string): boolean =>
    stat(name)?.isFile() === true && hashOfText(readFileSync(join(out, name), "utf8")) === earlier.get(name);
  const conflicts = existsSync(out) ? [...files.keys()].filter((name) => stat(name) && !isUnchanged(name)) : [];
  if (conflicts.length > 0) {
    const message = "is not as an import left it, and would be overwritten. Move it away, or give another --out.";
    throw new InputError(conflicts.map((name) => ({ file: join(out, name), message })));
  }
  assertFolderWritable(out, out, "--out");
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    throw inputError(out, `cannot be made (${(error as NodeJS.ErrnoException).code}). Give another --out.`);
  }
  for (const name of [...earlier.keys()].filter(isUnchanged)) rmSync(join(out, name));
  // The manifest is written first, so that an import which is cut short can be repeated.
  const hashes = Object.fromEntries([...files].map(([name, text]) => [name, hashOfText(text)]));
  writeFileSync(join(out, MANIFEST), `${JSON.stringify({ version: 1, files: hashes }, null, 2)}\n`);
  for (const [name, text] of files) writeFileSync(join(out, name), text);
}
