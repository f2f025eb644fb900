import { MAX_ISSUES, type Path, type Problem } from "@trust-boundary/contract";
import { Composer, type Document, isMap, isNode, isScalar, isSeq, LineCounter, type YAMLError } from "yaml";
import type { ParsedFile } from "./parsed.ts";
import { Aliases, tokensOf, YamlLimitError } from "./yaml-limits.ts";
import { findMistakes, type Mistake } from "./yaml-mistakes.ts";

// The core schema applies whatever the file's %YAML line says, so dates, `no` and `12:30` stay text.
const OPTIONS = {
  schema: "core",
  merge: true,
  resolveKnownTags: false,
  stringKeys: true,
  prettyErrors: false,
} as const;

const FIXES: Partial<Record<YAMLError["code"], string>> = {
  DUPLICATE_KEY: "this key appears twice, and one would be lost. Merge the two, or remove one.",
  TAG_RESOLVE_FAILED: "text that starts with ! is read as a YAML tag. Put it in quotes.",
  BLOCK_AS_IMPLICIT_KEY: 'not valid YAML. Put text that holds ": " in quotes, and check the indentation.',
};

/** Causes that show on the line itself, where the parser's own message does not name them. */
const PASTED: [RegExp, string][] = [
  [/^```/, "not valid YAML. Remove the Markdown fence."],
  [/^ *\t/, "YAML cannot be indented with tabs. Use spaces."],
  [/(^ *|[:-])\u00a0/, "this line has a no-break space where YAML needs a plain one. Type the space again."],
];

/** `isPasted` marks a character that came with text pasted from elsewhere, such as a tab or a Markdown fence. */
type SyntaxMistake = Mistake & { isPasted?: boolean };

function explain({ code, message, pos: [offset] }: YAMLError, text: string): SyntaxMistake {
  const line = text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1)[0] ?? "";
  const slot = /\{\{[\w|]+\}\}/.exec(line.replace(/"[^"]*"|'[^']*'/g, ""))?.[0];
  if (slot) return { offset, message: `YAML reads an unquoted ${slot} as a mapping. Put the whole text in quotes.` };
  const pasted = PASTED.find(([pattern]) => pattern.test(line))?.[1];
  return {
    offset,
    isPasted: pasted !== undefined,
    message: pasted ?? FIXES[code] ?? `not valid YAML (${message}). Check the quotes and the indentation.`,
  };
}

/** A pasted tab or fence confuses the parser, so the errors after it are dropped. */
function withoutFollowOnErrors(mistakes: SyntaxMistake[]): Mistake[] {
  const cause = mistakes.find(({ isPasted }) => isPasted);
  return cause ? mistakes.filter(({ offset }) => offset <= cause.offset) : mistakes;
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const marker = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

type Prepare = (document: Document) => void;

function parseDocuments(text: string, file: string, lineCounter: LineCounter, prepare?: Prepare): ParsedFile {
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const parsed: ParsedFile = { values: [], problems: [] };
  const aliases = new Aliases();
  for (const document of new Composer(OPTIONS).compose(tokensOf(text, lineCounter.addNewLine))) {
    prepare?.(document);
    const errors = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
    const mistakes = [
      ...errors.slice(0, MAX_ISSUES).map((error) => explain(error, text)),
      ...findMistakes(document, text),
    ];
    // One mistake often raises several errors on its line, and the first is the one that helps.
    const problems = new Map<number, Problem>();
    for (const { offset, message } of withoutFollowOnErrors(mistakes)) {
      const line = lineAt(offset);
      if (!problems.has(line)) problems.set(line, { file, line, message });
    }
    for (const problem of problems.values()) parsed.problems.push(problem);
    // After a syntax error the value is only a guess, and checking it would bury the real mistake.
    if (errors.some(({ code }) => code !== "DUPLICATE_KEY")) continue;
    aliases.expand(document);
    try {
      // The round trip gives each use of an anchor its own copy.
      const value: unknown = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 0 })));
      if (value !== null) parsed.values.push({ value, lineOf: (path) => lineAt(offsetOf(document, path)) });
    } catch (error) {
      const message = `not valid YAML (${(error as Error).message}). Check its anchors and aliases.`;
      if (problems.size === 0) parsed.problems.push({ file, line: lineAt(offsetOf(document, [])), message });
    }
  }
  return parsed;
}

/** Gives one value for each document that is not empty. `prepare` may adjust a document before it is read. */
export function parseYaml(text: string, file: string, prepare?: Prepare): ParsedFile {
  const lineCounter = new LineCounter();
  try {
    return parseDocuments(text, file, lineCounter, prepare);
  } catch (error) {
    if (!(error instanceof YamlLimitError)) throw error;
    return { values: [], problems: [{ file, line: lineCounter.linePos(error.offset).line, message: error.message }] };
  }
}
