export type Dialect = "postgres" | "mysql" | "sqlite";

export interface Token {
  /** `name` is a quoted identifier. `unclosed` is a quote or a comment that never ends, or one that MySQL runs. */
  kind: "word" | "name" | "text" | "sign" | "unclosed";
  /** A word is in lower case, and a name is without its quotes. */
  text: string;
  /** How many parentheses it is inside. */
  depth: number;
}

type Rule = [kind: Token["kind"] | "space", pattern: RegExp];

const COMMON: Rule[] = [
  ["space", /\s+/y],
  ["word", /[\p{L}\d_][\p{L}\d_$]*/uy],
  ["unclosed", /(['"`]|\/\*)[\s\S]*/y],
  ["sign", /[\s\S]/y],
];
const STANDARD: Rule[] = [
  // Comments nest in Postgres alone. One that seems to is left as unclosed, which makes the statement a write.
  ["space", /--[^\r\n]*|\/\*(?:(?!\/\*)[\s\S])*?\*\//y],
  ["text", /'[^']*(?:''[^']*)*'/y],
  ["name", /"[^"]*(?:""[^"]*)*"/y],
];
const BACKTICKS: Rule = ["name", /`[^`]*(?:``[^`]*)*`/y];

const RULES: Record<Dialect, Rule[]> = {
  postgres: [["text", /e'(?:[^'\\]|\\[\s\S]|'')*'|(\$(?:[a-z_]\w*)?\$)[\s\S]*?\1/iy], ...STANDARD, ...COMMON],
  sqlite: [BACKTICKS, ...STANDARD, ...COMMON],
  mysql: [
    ["space", /(?:--(?=\s)|#)[^\n]*|\/\*(?!M?!)[\s\S]*?\*\//y],
    ["text", /'(?:[^'\\]|\\[\s\S]|'')*'|"(?:[^"\\]|\\[\s\S]|"")*"/y],
    BACKTICKS,
    ...COMMON,
  ],
};

function matchAt(sql: string, at: number, dialect: Dialect): [Rule[0], string] {
  for (const [kind, pattern] of RULES[dialect]) {
    pattern.lastIndex = at;
    const found = pattern.exec(sql);
    if (found) return [kind, found[0]];
  }
  return ["unclosed", sql.slice(at)];
}

/** The tokens of each statement in the text, without comments. */
export function statementsIn(sql: string, dialect: Dialect): Token[][] {
  const statements: Token[][] = [[]];
  for (let at = 0, depth = 0; at < sql.length; ) {
    const [kind, found] = matchAt(sql, at, dialect);
    at += found.length;
    if (found === ")") depth--;
    const text = kind === "word" ? found.toLowerCase() : kind === "name" ? found.slice(1, -1) : found;
    if (found === ";") statements.push([]);
    else if (kind !== "space") statements.at(-1)?.push({ kind, text, depth });
    if (found === "(") depth++;
  }
  return statements.filter((tokens) => tokens.length > 0);
}
