// What an SQL text does. Anything that is not plainly a read, or plainly about the session alone, is a write.
import { DATE } from "../fields.ts";
import type { Operation } from "./operation.ts";
import { isHarmlessCall } from "./sql-functions.ts";
import { type Dialect, statementsIn, type Token } from "./sql-tokens.ts";

export interface Statement {
  /** The first word, in capitals. */
  command: string;
  kind: "session" | "read" | "write";
  hasRows: boolean;
  /** It gives a row even where nothing is found, as a count does. */
  hasOneRow: boolean;
  /** The names of the columns that it gives, as far as its text shows them. */
  columns: string[];
  table: string;
  /** It asks about the server and not its data, as a health check or a query builder does. */
  serverRow?: Record<string, unknown>;
}

const SESSION = /^(begin|start|commit|end|rollback|abort|savepoint|release|set|reset|discard|use|(un)?listen|pragma)$/;
/** These reach beyond the session. */
const NOT_SESSION = /^(global|persist|persist_only|password|default|replica|slave|prepared|select)$/;
const READ = /^(select|with|values|table|show|describe|desc|explain)$/;
const WRITE = /^(insert|update|delete|merge|into|create|drop|alter|call|execute)$/;
const WITHOUT_ROWS = /^(insert|update|delete|replace|merge|create|alter|drop|truncate|grant|revoke|notify|lock)$/;
const AFTER_COLUMNS = /^(from|into|where|union|order|limit)$/;
const ABOUT_SERVER = /^(select|show|as|\d+|(server_)?version|now|database|current_(database|schema|user|timestamp))$/;
const AGGREGATE = /^(count|sum|avg|min|max)$/;
/** A statement about the session that is any longer has had something spliced into it. */
const MAX_SESSION_TOKENS = 12;

function isWord(token: Token | undefined, pattern: RegExp): boolean {
  return token?.kind === "word" && pattern.test(token.text);
}

function isIdentifier(token: Token | undefined): boolean {
  return token?.kind === "word" || token?.kind === "name";
}

function changesSomething(token: Token, at: number, tokens: Token[]): boolean {
  const [before, after] = [tokens[at - 1], tokens[at + 1]];
  // `FOR UPDATE` only locks the rows that it reads.
  if (isWord(token, WRITE)) return !isWord(before, /^(for|key|show)$/) && before?.text !== ".";
  if (!isIdentifier(token) || after?.text !== "(") return false;
  // A table's alias and a CTE's name may be followed by a list of columns.
  return !isWord(before, /^(as|with|recursive)$/) && !isHarmlessCall(token.text.toLowerCase());
}

function asksAboutServer(tokens: Token[]): boolean {
  const isAboutServer = (token: Token, at: number): boolean =>
    isWord(token, ABOUT_SERVER) ||
    (token.kind === "sign" && "(),+".includes(token.text)) ||
    isWord(tokens[at - 1], /^as$/);
  return tokens.every(isAboutServer) && isWord(tokens[0], /^(select|show)$/) && !tokens.some(changesSomething);
}

function kindOf(tokens: Token[]): Statement["kind"] {
  const first = tokens.find(({ text }) => text !== "(");
  if (tokens.some(({ kind }) => kind === "unclosed")) return "write";
  if (asksAboutServer(tokens)) return "session";
  if (isWord(first, SESSION)) return tokens.some((token) => isWord(token, NOT_SESSION)) ? "write" : "session";
  return isWord(first, READ) && !tokens.some(changesSomething) ? "read" : "write";
}

/** The tokens of each item in the list after the outermost RETURNING or SELECT. */
function selectedIn(tokens: Token[]): Token[][] {
  const find = (word: RegExp): number => tokens.findIndex((token) => token.depth === 0 && isWord(token, word));
  const start = [find(/^returning$/), find(/^select$/)].find((at) => at >= 0);
  if (start === undefined) return [];
  const items: Token[][] = [[]];
  for (const token of tokens.slice(start + 1)) {
    if (token.depth === 0 && isWord(token, AFTER_COLUMNS)) break;
    if (token.depth === 0 && token.text === ",") items.push([]);
    else items.at(-1)?.push(token);
  }
  return items;
}

/** Its alias, or else the column or the function that it is. */
function columnOf(item: Token[]): string {
  const named = item.filter((token, at) => token.depth === 0 && isIdentifier(token) && item[at - 1]?.text !== ":");
  return item.at(-1)?.text === "*" ? "*" : (named.at(-1)?.text ?? "column");
}

function serverRowOf(columns: string[], dialect: Dialect): Record<string, unknown> {
  const version = dialect === "postgres" ? "PostgreSQL 16.0 on linux" : "8.0.0";
  const known: Record<string, unknown> = { version, server_version: "16.0", now: new Date(DATE) };
  return Object.fromEntries(
    (columns.length > 0 ? columns : ["server_version"]).map((name) => [name, known[name] ?? 1]),
  );
}

export function readStatement(sql: string, dialect: Dialect): Statement {
  const statements = statementsIn(sql, dialect);
  const kinds = statements.map(kindOf);
  const tokens = statements.findLast((_, at) => kinds[at] !== "session") ?? statements[0] ?? [];
  const has = (word: RegExp): boolean => tokens.some((token) => token.depth === 0 && isWord(token, word));
  const command = tokens.find(({ kind }) => kind === "word")?.text ?? "";
  const isSession = kinds.every((kind) => kind === "session");
  const selected = selectedIn(tokens);
  const columns = selected.map(columnOf);
  const isTotal = selected.some(([name, next]) => isWord(name, AGGREGATE) && next?.text === "(");
  const from = tokens.findIndex((token) => isWord(token, /^(from|into|update)$/));
  return {
    command: command.toUpperCase(),
    kind: isSession ? "session" : kinds.length === 1 && kinds[0] === "read" ? "read" : "write",
    hasRows: isSession ? /^(pragma|select|show)$/.test(command) : !WITHOUT_ROWS.test(command) || has(/^returning$/),
    hasOneRow:
      command === "insert"
        ? !has(/^nothing$/)
        : command === "select" && (!has(/^from$/) || (isTotal && !has(/^(group|over)$/))),
    columns,
    ...(asksAboutServer(tokens) && { serverRow: serverRowOf(columns, dialect) }),
    table: from < 0 ? "" : (tokens[from + 1]?.text ?? ""),
  };
}

/** A setting's value could have been spliced in, so only a short statement with no quoted text is no effect. */
function isPlain(sql: string, dialect: Dialect): boolean {
  const statements = statementsIn(sql, dialect);
  return statements.every(
    (tokens) => tokens.length <= MAX_SESSION_TOKENS && tokens.every(({ kind }) => kind !== "text"),
  );
}

/** Returns undefined for a statement that is no effect. */
export function sqlOperation(
  sql: string,
  values: unknown,
  dialect: Dialect,
  statement: Statement,
): Operation | undefined {
  const { kind, command, table, columns, hasRows } = statement;
  if (kind === "session" && isPlain(sql, dialect)) return undefined;
  return {
    args: { sql, values: values ?? [] },
    acts: kind === "write" ? true : ["sql"],
    reads: hasRows,
    about: [command, table, ...columns].join(" "),
  };
}
