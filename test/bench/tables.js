// What the benchmarks on public data share: finding it, and printing a table.
import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** The folder that holds `file`, under PUBLIC_DATA. Without it, the process ends. */
export function dataFolder(name, file) {
  const folder = resolve(process.env.PUBLIC_DATA ?? "", name);
  if (process.env.PUBLIC_DATA && existsSync(resolve(folder, file))) return folder;
  console.error(`Set PUBLIC_DATA to a folder that holds ${name}/${file}. See docs/trust/benchmarks.md.`);
  process.exit(2);
}

export function printTable(title, head, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.toLocaleString("en")).join(" | ")} |`;
  console.log([`## ${title}\n`, line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line), ""].join("\n"));
}

export function count(cases, test) {
  return cases.filter(test).length;
}

/** The cases by the name that `nameOf` gives each, and then all of them. */
export function groups(cases, nameOf) {
  const names = [...new Set(cases.map(nameOf))];
  return [...names.map((name) => [name, cases.filter((one) => nameOf(one) === name)]), ["All", cases]];
}
