// What a source file shows about a field of some name. A tokenizer serves where a parser would not, since the file may
// be TypeScript.
import fs from "node:fs";
import { tokenizer } from "acorn";
import { inSyncEffect } from "../core/scope.ts";

interface Token {
  label: string;
  value: unknown;
  line: number;
}

interface Use {
  before: (Token | undefined)[];
  after: Token[];
  line: number;
}

/** It is saved before the probe replaces it. */
const { readFileSync } = fs;
const COMPARES = /^([=!]==?|[<>]=?)$/;

const tokensByFile = new Map<string, Token[]>();

function tokensIn(file: string): Token[] {
  const tokens = tokensByFile.get(file) ?? [];
  if (tokensByFile.has(file)) return tokens;
  tokensByFile.set(file, tokens);
  try {
    const source = inSyncEffect(() => readFileSync(file, "utf8"));
    for (const token of tokenizer(source, { ecmaVersion: "latest", locations: true }))
      tokens.push({ label: token.type.label, value: Reflect.get(token, "value"), line: token.loc?.start.line ?? 0 });
  } catch {
    // The tokens before a piece of syntax that JavaScript lacks are still of use.
  }
  return tokens;
}

/** Each use of the name, with the token before the whole expression (`a.b.name`), the one before that, and those after. */
function usesOf(file: string, name: string): Use[] {
  const tokens = tokensIn(file);
  return tokens.flatMap(({ label, value, line }, at) => {
    if (label !== "name" || value !== name) return [];
    let start = at;
    while (/^\??\.$/.test(tokens[start - 1]?.label ?? "")) start -= 2;
    return { before: [tokens[start - 1], tokens[start - 2]], after: tokens.slice(at + 1, at + 14), line };
  });
}

export function linesUsing(file: string, name: string): number[] {
  return usesOf(file, name).map(({ line }) => line);
}

function isLiteral(token: Token | undefined): token is Token & { value: string | number } {
  return token?.label === "string" || token?.label === "num";
}

/** The literals that the field is compared with. `name.includes("a")` has the operator `includes`. */
export function comparisonsOf(
  file: string,
  name: string,
): { operator: string; literal: string | number; line: number }[] {
  return usesOf(file, name).flatMap(({ before, after, line }) => {
    const [operator, literal] = after[1]?.value === "includes" ? [after[1], after[3]] : after;
    const compares = operator?.value === "includes" || COMPARES.test(String(operator?.value));
    return compares && isLiteral(literal) && before[0]?.label !== "typeof"
      ? { operator: String(operator?.value), literal: literal.value, line }
      : [];
  });
}

/** Whether the code does nothing with the field but compare it. A key of that name in an object is no use of it. */
export function isOnlyCompared(file: string, name: string): boolean {
  const isKey = ({ before: [first], after: [next] }: Use): boolean =>
    next?.label === ":" && /^[{,]$/.test(first?.label ?? "");
  return usesOf(file, name).every((use) => isKey(use) || COMPARES.test(String(use.after[0]?.value)));
}

/** Whether the field is the whole first argument of a function of this name. */
export function isPassedTo(file: string, name: string, callee: string): boolean {
  return usesOf(file, name).some(
    ({ before: [open, func], after: [close] }) => open?.label === "(" && func?.value === callee && close?.label === ")",
  );
}

/** Whether the `if` that this use ends skips the item or gives up, as in `if (item.bot) continue`. */
function leavesIfTrue({ after }: Use): boolean {
  const rest = after.slice(after.findIndex(({ label }) => label === ")") + 1);
  return /^(continue|return|throw|break)$/.test((rest[0]?.label === "{" ? rest[1] : rest[0])?.label ?? "");
}

/**
 * If the code does nothing with the field but see whether it is set, the value with which it goes on: `false` for
 * `filter((item) => !item.bot)`. Otherwise undefined.
 */
export function valueThatGoesOn(file: string, name: string): boolean | undefined {
  const uses = usesOf(file, name).filter(({ after: [next] }) => next?.label !== ":");
  const isTest = ({ before: [first, second], after: [next] }: Use): boolean =>
    /^(&&|\?)$/.test(next?.label ?? "") ||
    (/^(\)|\|\||;)$/.test(next?.label ?? "") &&
      (first?.value === "!" ||
        first?.label === "&&" ||
        second?.label === "if" ||
        (first?.label === "||" && next?.label !== ";")));
  const [use] = uses;
  if (!use || !uses.every(isTest)) return undefined;
  return (use.before[0]?.value === "!") === leavesIfTrue(use);
}

/** The separators, other than a space or a line break, at which the file splits text. */
export function separatorsIn(file: string): string[] {
  const given = usesOf(file, "split").flatMap(({ after: [, first] }) =>
    first?.label === "string" ? String(first.value) : [],
  );
  return given.filter((text) => /^[^\w\n\r./@ ]+$/.test(text.replaceAll(" ", "")));
}

/**
 * For `name: z.string().datetime()`, the type is `string` and a format is `datetime`. `literal` is its first argument.
 * Of several declarations, the last before `line` counts.
 */
export function declaredType(
  file: string,
  name: string,
  line: number,
): { type: string; formats: string[]; literal?: string | number } | undefined {
  const declarations = usesOf(file, name).filter(({ after: [colon, z] }) => colon?.label === ":" && z?.value === "z");
  const after = (declarations.findLast((use) => use.line <= line) ?? declarations[0])?.after ?? [];
  const end = after.findIndex(({ label }) => label === "," || label === "}");
  const own = after.slice(2, end < 0 ? undefined : end);
  const words = own.flatMap(({ label, value }) =>
    label === "name" && !/^(z|coerce|iso)$/.test(String(value)) ? String(value) : [],
  );
  const [type, ...formats] = words;
  if (type === undefined) return undefined;
  return type === "array" || type === "object"
    ? { type, formats: [], literal: formats[0] }
    : { type, formats, literal: own.find(isLiteral)?.value };
}

/** Whether a string in the file has this word in it. */
export function mentionsWord(file: string, word: string): boolean {
  const hasWord = (text: unknown): boolean =>
    String(text)
      .split(/[^\w.+-]+/)
      .includes(word);
  return tokensIn(file).some(({ label, value }) => /^(string|template)$/.test(label) && hasWord(value));
}

/** Whether the file has a variable or a property with such a name. */
export function usesName(file: string, name: RegExp): boolean {
  return tokensIn(file).some(({ label, value }) => label === "name" && name.test(String(value)));
}
