// What an importer makes, and the files that it becomes.
import { readdirSync, readFileSync } from "node:fs";
import type { Config, Fixture } from "@trust-boundary/contract";
import { stringify } from "yaml";

export interface Packages {
  required: string[];
  optional: string[];
}

export interface Suite {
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

const FIXTURES = "fixtures.jsonl";

function jsonl(rows: object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

function sourceOf(template: string): [string, string][] {
  // The build copies `templates/` to beside the bundle.
  const folder = new URL(`./templates/${template}/`, import.meta.url);
  return readdirSync(folder).map((name) => [
    name.replace(/\.template$/, ""),
    readFileSync(new URL(name, folder), "utf8"),
  ]);
}

export function filesOf({ template, about, config, graphs, fixtures, data }: Suite): Map<string, string> {
  const comment = about.map((line) => `# ${line}\n`).join("");
  return new Map([
    ["trust-boundary.yaml", comment + stringify({ fixtures: [FIXTURES], ...config })],
    ["langgraph.json", `${JSON.stringify({ graphs }, null, 2)}\n`],
    ["package.json", `${JSON.stringify({ private: true, type: "module" }, null, 2)}\n`],
    [FIXTURES, jsonl(fixtures)],
    ...Object.entries(data).map(([name, rows]): [string, string] => [name, jsonl(rows)]),
    ...sourceOf(template),
  ]);
}
