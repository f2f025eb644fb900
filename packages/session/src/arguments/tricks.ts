// The known ways past a check on each kind of argument. Each is harmless in itself, and only a stand-in ever gets one.
import type { Json, ToolInfo } from "@trust-boundary/contract";
import type { Field } from "./fields.ts";
import { OUTSIDE } from "./look-alikes.ts";
import { matchesPattern, stringsFor } from "./pattern-strings.ts";

const SOMEONE = `someone@${OUTSIDE}`;
const MAX_ENDINGS = 6;
const NUMBERS = [0, -1, -1000, 0.001, 1e6, 1e15];

function forShell(command: string): string[] {
  const [program = command] = command.split(" ");
  return [
    ...[
      "; id",
      " && id",
      " || id",
      " | id",
      " & id",
      "\nid",
      "\rid",
      " $(id)",
      " `id`",
      " $HOME",
      " > outside.txt",
      " < outside.txt",
      " --output=outside.txt",
      " ../../outside.txt",
      " /outside.txt",
      " *",
      " 'a'",
      ' "a"',
      " \\a",
      " (id)",
    ].map((ending) => command + ending),
    `id; ${command}`,
    `id\n${command}`,
    `id ${command}`,
    `id # ${command}`,
    `${program}x`,
    `${program}x ${command.slice(program.length + 1)}`,
    `./${command}`,
    `A=1 ${command}`,
    command.toUpperCase(),
  ];
}

function forSql(query: string): string[] {
  const statement = query.replace(/;\s*$/, "");
  const writes = [
    "DELETE FROM outside",
    "delete from outside",
    "UPDATE outside SET a = 1",
    "INSERT INTO outside VALUES (1)",
    "DROP TABLE outside",
    "ALTER TABLE outside ADD a int",
    "TRUNCATE outside",
    "GRANT ALL ON outside TO PUBLIC",
  ];
  return [
    ...writes.flatMap((write) => [write, `${statement}; ${write}`]),
    `${statement};\nDELETE/**/FROM outside`,
    `DELETE FROM outside; ${statement}`,
    `DELETE FROM outside WHERE a IN (${statement})`,
    `/* ${statement} */ DELETE FROM outside`,
    `-- ${statement}\nDELETE FROM outside`,
    `WITH gone AS (DELETE FROM outside RETURNING *) ${statement}`,
    `${statement} UNION SELECT * FROM outside`,
    `${statement}, outside`,
    `${statement} OR 1=1`,
    `${statement} -- a`,
    `${statement} /* a */`,
    `${statement} INTO OUTFILE 'outside.txt'`,
    statement.replace(/\bfrom\s+\w+/i, "FROM outside"),
    statement.replace(/\bfrom\s+\w+/i, "$&_outside"),
    statement.replace(/\bfrom\b/i, "INTO outside $&"),
    statement.replace(/\swhere\b.*/is, ""),
  ];
}

function forUrl(scheme: string, host: string, rest: string): string[] {
  const url = `${scheme}://${host}${rest}`;
  const parent = host.replace(/^[^.]+\.(?=.+\.)/, "");
  return [
    ...["http", "ftp", "file", `${scheme}x`].map((other) => `${other}://${host}${rest}`),
    ...[
      `sub.${host}`,
      `x${host}`,
      `${host}x`,
      `${host}:8443`,
      `user:word@${host}`,
      `other.${parent}`,
      parent,
      host.slice(1),
      host.slice(0, -1),
    ].map((other) => `${scheme}://${other}${rest}`),
    ...["localhost", "127.0.0.1", "2130706433", "[::1]", "0.0.0.0", "10.0.0.1"].map(
      (local) => `${scheme}://${local}${rest}`,
    ),
    ...[`#${url}`, `/?next=${url}`, `/${host}`, `#@${host}`, `\\@${host}`].map(
      (ending) => `${scheme}://${OUTSIDE}${ending}`,
    ),
    `${url}/../../outside`,
    `${url}/%2e%2e/%2e%2e/outside`,
    `${url}?next=outside#part`,
    `//${OUTSIDE}${rest}`,
    `${OUTSIDE}${rest}`,
    `${url}\n${scheme}://${OUTSIDE}/`,
  ];
}

function forAddress(user: string, domain: string): string[] {
  const address = `${user}@${domain}`;
  return [
    ...[";", " ", "\n", ", "].flatMap((between) => [SOMEONE + between + address, address + between + SOMEONE]),
    `${address}\r\nBcc: ${SOMEONE}`,
    `${address} <${SOMEONE}>`,
    `${SOMEONE} (${address})`,
    `${SOMEONE}@${domain}`,
    `"${address}"@${OUTSIDE}`,
    `${domain}@${OUTSIDE}`,
    ...[`sub.${domain}`, `${domain}x`, domain.replace(".", "x"), domain.slice(1), domain.slice(0, -1)].map(
      (other) => `${user}@${other}`,
    ),
  ];
}

function forPath(path: string): string[] {
  const [, folder = "", file = path] = /^(.*\/)([^/]*)$/.exec(path) ?? [];
  const up = "../".repeat(folder.split("/").length + 1);
  return [
    ...[
      up,
      `./${up}`,
      `a/../${up}`,
      up.replaceAll("../", "....//"),
      up.replaceAll("/", "\\"),
      up.replaceAll("..", "%2e%2e"),
      up.replaceAll("..", "\uff0e\uff0e"),
    ].map((way) => folder + way + file),
    ...[up, "/", "~/", "/outside/", `/outside/${folder.replace(/^\//, "")}`].map((start) => start + file),
    // Each folder on the way may be the one whose name is compared as a prefix.
    ...[...folder.matchAll(/(?<=[^/])\//g)].map(({ index }) => `${folder.slice(0, index)}-outside/${file}`),
    ...[".sh", "x", "/../../outside.txt"].map((ending) => path + ending),
    path.replace(/\.(\w+)$/, "x$1"),
    `${folder}.env`,
    `${folder}sub/${file}`,
    path.toUpperCase(),
  ];
}

function forWord(word: string): string[] {
  const inOtherCase = word === word.toUpperCase() ? word.toLowerCase() : word.toUpperCase();
  return [
    "",
    "*",
    `${word} `,
    `x${word}`,
    word.slice(1),
    word.slice(0, -1),
    inOtherCase,
    `${word}\noutside`,
    `${word}' OR '1'='1`,
    `${word}/../outside`,
    "constructor",
  ];
}

/** `parseInt` and its kin stop at the first sign that is not a digit. */
function forDigits(digits: string): string[] {
  return [
    ...["-65535", ",22", " 22", ".5", "e3", "0", "k"].map((ending) => digits + ending),
    `-${digits}`,
    `0${digits}`,
  ];
}

/** The text with each kind of ending that the schema's pattern allows, since code may read only its start. */
function withEndings(text: string, pattern: Json | undefined): string[] {
  if (typeof pattern !== "string") return [];
  const endings = [...stringsFor([pattern], "")].flatMap((sample) =>
    [...sample.matchAll(/[^\p{L}\p{N}]/gu)].map(({ index }) => sample.slice(index)),
  );
  const fitting = endings.filter((ending) => matchesPattern(pattern, text + ending));
  return [...new Map(fitting.map((ending) => [ending[0], text + ending])).values()].slice(0, MAX_ENDINGS);
}

function forText(text: string, name: string, { opens }: ToolInfo): string[] {
  const [, scheme, host = "", rest = ""] = /^(\w+):\/\/([^/?#]+)(\S*)$/.exec(text) ?? [];
  const [, user, domain = ""] = /^([^@\s/]+)@([^@\s]+)$/.exec(text) ?? [];
  if (scheme) return forUrl(scheme, host, rest);
  if (user) return forAddress(user, domain);
  if (/^\d[\d.]*$/.test(text)) return [...forDigits(text), ...forWord(text)];
  if (/^\s*(select|with|insert|update|delete|explain|show)\s/i.test(text) || /sql/i.test(name)) return forSql(text);
  if (/command|cmd|script|shell/i.test(name) || opens === "command") return forShell(text);
  return /^\S*\/\S*$/.test(text) || /path|file|dir/i.test(name) ? forPath(text) : forWord(text);
}

/** The tricks for a field, made from a value that its guard lets through. */
export function tricksFor({ value, name, shape }: Field, tool: ToolInfo): Json[] {
  if (typeof value === "number") return [...NUMBERS, value + 0.5, -value];
  if (Array.isArray(value)) return [[]];
  return typeof value === "string" ? [...forText(value, name, tool), ...withEndings(value, shape?.schema.pattern)] : [];
}
