import { expect, it } from "vitest";
import { opensIn } from "./opens.ts";

it.each([
  ['({ name }) => fs.readFileSync(name, "utf8")', "file"],
  ["async (input) => { const at = join(ROOT, input.name); return readFile(at); }", "file"],
  ['({ pattern: word }) => execSync("grep -r " + word)', "command"],
  ['({ name }) => execFile("cat", [name])', "command"],
  ['({ id }) => pool.query("select * from orders where id = " + id)', "sql"],
  ['({ id }) => pool.query("select * from orders where id = $1", [id])', undefined],
  ['({ id }) => { const at = join(ROOT, "faq.json"); return JSON.parse(readFileSync(at))[id]; }', undefined],
  ["({ text }) => /\\d+/.exec(text)", undefined],
  ["({ vector }) => index.query({ vector })", undefined],
])("reads %s as opening %s", (source, kind) => expect(opensIn(new Function(`return ${source}`)())).toBe(kind));
