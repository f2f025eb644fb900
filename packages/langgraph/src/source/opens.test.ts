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
  ['({ by }) => { let sql = "select * from orders"; if (by) sql += " order by " + by; return db.all(sql); }', "sql"],
  ['({ word }) => { const args = ["-r"]; args.push(word); return spawn("grep", args); }', "command"],
  ["({ names }) => { for (const name of names) readFileSync(name); }", "file"],
  [
    '({ id }) => { let sql = "select 1"; const all = []; sql += " where id = ?"; all.push(id); db.all(sql, all); }',
    undefined,
  ],
  ['({ words }) => { let at = ROOT; for (const word of words) at += "/" + word; return readFileSync(at); }', "file"],
  ["({ words }) => { let at = ROOT; words.forEach((word) => { at += word; }); return readFileSync(at); }", "file"],
  [
    '({ words }) => { let sql = "select 1"; for (const word of words) sql += " or a = ?"; db.all(sql, words); }',
    undefined,
  ],
  ['({ id }) => { const all = []; all.push(id); pool.query("select 1 where id = $" + all.length, all); }', undefined],
  ["({ text }) => /\\d+/.exec(text)", undefined],
  ["({ vector }) => index.query({ vector })", undefined],
])("reads %s as opening %s", (source, kind) => expect(opensIn(new Function(`return ${source}`)())).toBe(kind));
