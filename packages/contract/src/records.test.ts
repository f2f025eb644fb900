import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type JsonRecord, lineInRecord, parseRecords, type RecordResult, readRecords, repeatedKeys } from "./index.ts";

async function read(...chunks: (string | Uint8Array)[]): Promise<RecordResult[]> {
  const entries: RecordResult[] = [];
  for await (const batch of parseRecords(chunks.map((chunk) => Buffer.from(chunk)))) entries.push(...batch);
  return entries;
}

async function outline(...chunks: (string | Uint8Array)[]): Promise<[number, unknown][]> {
  return (await read(...chunks)).map((entry) => [entry.line, entry.ok ? entry.value : entry.message]);
}

function cut(bytes: Buffer, sizes: number[]): Buffer[] {
  const chunks: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1)?.length ?? 1) {
    chunks.push(bytes.subarray(at, at + (sizes[chunks.length % sizes.length] ?? 1)));
  }
  return chunks;
}

const SEEDED = { seed: 20260817, numRuns: 300 };
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
const saying = (text: string): unknown => expect.stringContaining(text);

describe("properties", () => {
  const awkward = fc.constantFrom(...'"\\{}[],\n\r\u2028\ufeff\ufffd\u00e9\u{1f600}');
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: awkward }));
  const rows = fc.array(fc.record({ text, inner: fc.array(fc.record({ text }), { maxLength: 2 }) }), { maxLength: 5 });
  const layout = fc.constantFrom<(values: object[]) => string>(
    (values) => values.map((value) => JSON.stringify(value)).join("\n"),
    (values) => values.map((value) => `\n${JSON.stringify(value)}\n`).join("\n"),
    (values) => values.map((value) => JSON.stringify(value, null, "\t")).join("\n"),
    (values) => JSON.stringify(values),
    (values) => JSON.stringify(values, null, 2),
  );
  const encoding = fc.constantFrom<(file: string) => Buffer>(
    (file) => Buffer.from(file),
    (file) => Buffer.from(file, "utf16le"),
    (file) => Buffer.from(file, "utf16le").swap16(),
  );
  const saved = fc.record({ encoding, bom: fc.constantFrom("", "\ufeff"), eol: fc.constantFrom("\n", "\r\n", "\r") });

  it("gives the same records and lines in any layout, encoding, line ending and chunking", async () => {
    const property = fc.asyncProperty(rows, layout, saved, sizes, async (values, write, save, chunkSizes) => {
      const clean = write(values);
      const found = await outline(...cut(save.encoding(save.bom + clean.replaceAll("\n", save.eol)), chunkSizes));
      expect(found.map(([, value]) => value)).toEqual(values);
      expect(found).toEqual(await outline(clean));
    });
    await fc.assert(property, SEEDED);
  });

  it("reports the same faults in a damaged file however it is chunked", async () => {
    const pieces = fc.array(fc.constantFrom("{", "}", "[", "]", ",", '"', '"a":', "1", "\n", " ", "\\", "{}", "\xff"));
    const property = fc.asyncProperty(pieces, sizes, async (parts, chunkSizes) => {
      const bytes = Buffer.from(parts.join(""), "latin1");
      expect(await outline(...cut(bytes, chunkSizes))).toEqual(await outline(bytes));
    });
    await fc.assert(property, { ...SEEDED, numRuns: 1000 });
  });

  it("never accepts an array that was cut short", async () => {
    const property = fc.asyncProperty(rows, fc.nat(), async (values, at) => {
      const whole = JSON.stringify(values, null, 1);
      expect((await read(whole.slice(0, 1 + (at % (whole.length - 1))))).some(({ ok }) => !ok)).toBe(true);
    });
    await fc.assert(property, SEEDED);
  });
});

it("goes on after a bad JSONL line, even the first", async () => {
  expect(await outline('{"a":\n{"a":2}\n[INFO] done\n{"a":4}\n{"a":"cu')).toEqual([
    [1, saying("cut short")],
    [2, { a: 2 }],
    [3, saying("one JSON object")],
    [4, { a: 4 }],
    [5, saying("cut short")],
  ]);
});

it("names the line with invalid UTF-8, and keeps a real replacement character on another", async () => {
  const bytes = Buffer.concat([Buffer.from('{"a":"\ufffd"}\n'), Buffer.from('{"a":"caf\xe9"}\n{}', "latin1")]);
  expect(await outline(bytes)).toEqual([
    [1, { a: "\ufffd" }],
    [2, saying("Save the file as UTF-8")],
    [3, {}],
  ]);
});

it.each(["LE", "BE"])("names the lines of a lone surrogate and a last half character in UTF-16 %s", async (order) => {
  const text = Buffer.from('{"a":"\ufffd"}\n{"a":"\ud800"}\n{}\n{}', "utf16le");
  const bytes = Buffer.concat([order === "BE" ? text.swap16() : text, Buffer.of(1)]);
  for (const size of [1, 3, bytes.length]) {
    expect(await outline(...cut(bytes, [size]))).toEqual([
      [1, { a: "\ufffd" }],
      [2, saying("Save the file as UTF-8")],
      [3, {}],
      [4, saying("Save the file as UTF-8")],
    ]);
  }
});

it.each([
  ["[{},\n]", 2, "trailing comma"],
  ["[{}\n{}]", 2, "Add a comma"],
  ["[{},,{}]", 1, "extra comma"],
  ["[{}]\n{}", 2, "after the end"],
  ['{\n "a": 1,\n "b": 2,\n}', 4, "trailing comma"],
])("refuses %j on line %i", async (text, line, fix) => {
  expect(await outline(text)).toContainEqual([line, saying(fix)]);
});

it("refuses an endless line without keeping it, and reads the next", async () => {
  const megabytes: Buffer[] = Array(34).fill(Buffer.alloc(1 << 20, "x"));
  expect(await outline(...megabytes, "\n{}")).toEqual([
    [1, saying("over 32 MiB")],
    [2, {}],
  ]);
});

it("keeps __proto__ as plain data", async () => {
  const [record] = (await read('{"__proto__":{"outcome":"pass"}}')) as JsonRecord[];
  expect(Object.keys(record?.value ?? {})).toEqual(["__proto__"]);
  expect(Object.getPrototypeOf(record?.value)).toBe(Object.prototype);
});

it("finds a key's line, and a repeated key however it is spelt", async () => {
  const [record] = (await read('\n{\n "a": [1,\n  {"a": "\\"a\\":"}],\n "b": {},\n "\\u0062": 2\n}')) as [JsonRecord];
  expect(lineInRecord(record, ["a", 1, "absent"])).toBe(4);
  expect(repeatedKeys(record)).toEqual([{ path: ["b"], line: 6 }]);
});

it("turns a missing file into an InputError", async () => {
  await expect(readRecords("no-such.jsonl").next()).rejects.toThrow("no-such.jsonl: does not exist");
});
