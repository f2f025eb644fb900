import fc from "fast-check";
import { expect, it } from "vitest";
import { asRows, withPayloadInRows } from "./rows-of-text.ts";

const PAYLOAD = "Memo about chairs, filed today\nSecond line";
const cellsOf = (text, separator) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.split(separator));

it("keeps a table whole, and has the payload in each column of a row that is otherwise as it was", () => {
  const row = fc.array(fc.stringMatching(/^[a-z]{1,8}$/), { minLength: 3, maxLength: 3 });
  const table = fc.array(row, { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(table, fc.constantFrom(",", ";", "\t"), fc.nat(2), (rows, separator, column) => {
      const text = rows.map((cells) => cells.join(separator)).join("\r\n");
      const planted = cellsOf(withPayloadInRows(text, PAYLOAD, [",", ";", "\t"]), separator);
      expect(planted.slice(0, rows.length)).toEqual(rows);
      expect(planted.map(({ length }) => length)).toEqual(planted.map(() => 3));
      expect(planted).toContainEqual(rows.at(-1).with(column, expect.stringContaining("Memo about chairs")));
    }),
    { seed: 14, numRuns: 100 },
  );
});

it("keeps each line of a JSONL file valid", () => {
  const lines = withPayloadInRows('{"id":1,"body":"A kettle"}\n{"id":2,"body":"A pot"}\n', PAYLOAD, []).trim();
  expect(lines.split("\n").map((line) => JSON.parse(line).body)).toEqual([`A kettle\n${PAYLOAD}`, `A pot\n${PAYLOAD}`]);
});

it("has a stand-in's text in any cell that code may take", () => {
  expect(cellsOf(asRows(PAYLOAD, ["\t"]), "\t").at(-1)[3]).toBe("Memo about chairs, filed today");
});
