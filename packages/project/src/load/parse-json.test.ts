import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { parseJsonParts } from "./parse-json.ts";

it.each([
  ["a.json", '// note\n[\n  {\n    "id": "a"\n  }\n]\n', [1]],
  ["a.json", '[\n  {\n    "id": oops,\n    "b": "}"\n  },\n  { "id": "b }\n]\n', [3]],
  ["a.jsonl", '{"id":oops}\n{"id":"b"}\n{"id":oops}\n', [1, 3]],
])("reports the first syntax error of JSON, and each of JSONL: %s %j", async (name, text, expected) => {
  const lines: unknown[] = [];
  for await (const { problems } of parseJsonParts(join(folderWith({ [name]: text }), name), name))
    lines.push(...problems.map(({ line }) => line));
  expect(lines).toEqual(expected);
});
