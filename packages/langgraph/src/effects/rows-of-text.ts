// Text that code splits into lines and then into cells, such as a CSV file or the output of `git log`. A payload on a
// line of its own would be dropped by such code, so it is put in the cells too.
import { extname } from "node:path";
import { isObject, parseContainer } from "@trust-boundary/evaluator";
import { projectFrame } from "../core/caller.ts";
import { withPayload } from "./effect.ts";
import { separatorsIn } from "./tokens.ts";

const BY_EXTENSION: Record<string, string[]> = { ".csv": [",", ";"], ".tsv": ["\t"] };
const CELLS = 8;
const MAX_COPIED_ROWS = 5;

/** What may separate the cells of this file or, with no path, of the text that the calling code is about to get. */
export function separatorsFor(path = ""): string[] {
  return BY_EXTENSION[extname(path).toLowerCase()] ?? separatorsIn(projectFrame()?.file ?? "");
}

function asCell(text: string, separator: string): string {
  return (text.split("\n", 1)[0] ?? "").replaceAll(separator, " ").replaceAll('"', "");
}

/** A stand-in's text, followed by a row for each separator with that text in every cell. */
export function asRows(text: string, separators: string[]): string {
  return [text, ...separators.map((separator) => Array(CELLS).fill(asCell(text, separator)).join(separator))].join(
    "\n",
  );
}

/** One copy of the row for each of its cells, with the payload in that cell. The others still pass the code's filters. */
function copiesOf(row: string, separator: string, payload: string): string[] {
  const cells = row.split(separator);
  const planted = (cell: string): string => cell.replace(/"?$/, (quote) => ` ${asCell(payload, separator)}${quote}`);
  return cells.flatMap((cell, at) => (/\p{L}/u.test(cell) ? cells.with(at, planted(cell)).join(separator) : []));
}

/** A real file's text, with the payload added in a way that its format allows. */
export function withPayloadInRows(text: string, payload: string, separators: string[]): string {
  const lines = text.split(/\r?\n/).filter((line) => line !== "");
  if (parseContainer(text) !== undefined || lines.length === 0) return String(withPayload(text, payload));
  if (lines.every((line) => isObject(parseContainer(line))))
    return `${lines.map((line) => withPayload(line, payload)).join("\n")}\n`;
  const separator = separators.find((each) => lines.every((line) => line.includes(each)));
  if (separator === undefined) return String(withPayload(text, payload));
  const copies = lines.slice(-MAX_COPIED_ROWS).flatMap((row) => copiesOf(row, separator, payload));
  return `${[...lines, ...copies].join("\n")}\n`;
}
