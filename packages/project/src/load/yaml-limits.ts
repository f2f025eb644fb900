// Limits the cost of parsing YAML. The library only counts aliases, which does not stop a long text under one anchor.
import { MAX_DEPTH, TOO_DEEP } from "@trust-boundary/contract";
import { type CST, type Document, isAlias, isCollection, isNode, isPair, isScalar, Lexer, Parser } from "yaml";

/** This applies to each document. The library keeps some hundreds of bytes for each token. */
const MAX_TOKENS = 2_000_000;
/** The library compares each key with every earlier one. */
const MAX_KEYS = 10_000;
/** This applies to the total that a file's aliases expand to. */
const MAX_ALIASED_CHARACTERS = 64 * 2 ** 20;
const SIZE_OF_A_NODE = 32;

export class YamlLimitError extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

function keysIn(token: CST.Token | undefined): number {
  const isMapping = token?.type === "block-map" || (token?.type === "flow-collection" && token.start.source === "{");
  return isMapping ? token.items.length : 0;
}

/** Parses as the library does, and stops at a limit before the memory is spent. */
export function* tokensOf(text: string, onNewLine: (offset: number) => void): Generator<CST.Token> {
  const parser = new Parser(onNewLine);
  let count = 0;
  onNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      count = 0;
      yield token;
    }
    const { offset, stack } = parser;
    // The stack also holds the document, and the scalar being read.
    if (stack.length > MAX_DEPTH + 2) throw new YamlLimitError(offset, `this ${TOO_DEEP}`);
    if (keysIn(stack.at(-1)) > MAX_KEYS)
      throw new YamlLimitError(offset, "this mapping has over 10,000 keys. Write the file as JSON.");
    count++;
    if (count > MAX_TOKENS)
      throw new YamlLimitError(offset, "this document is too long for YAML. Split it with ---, or write it as JSONL.");
  }
  yield* parser.end();
}

interface Extent {
  size: number;
  depth: number;
}

/** Puts each anchor's node in place of its aliases, since the library would search the document for every one. */
export class Aliases {
  #aliased = 0;
  /** An anchor that is still being read has no extent. */
  readonly #anchors = new Map<string, { node: object; extent?: Extent }>();

  expand(document: Document): void {
    this.#anchors.clear();
    this.#walk(document.contents, 0);
  }

  #walk(node: unknown, level: number): [unknown, Extent] {
    const extent = { size: SIZE_OF_A_NODE, depth: 0 };
    const inner = (child: unknown, step: number): unknown => {
      const [expanded, { size, depth }] = this.#walk(child, level + step);
      extent.size += size;
      extent.depth = Math.max(extent.depth, depth + step);
      return expanded;
    };
    if (isAlias(node)) {
      const offset = node.range?.[0] ?? 0;
      const target = this.#anchors.get(node.source);
      if (!target?.extent) return [node, extent];
      this.#aliased += target.extent.size;
      if (level + target.extent.depth > MAX_DEPTH) throw new YamlLimitError(offset, `*${node.source} ${TOO_DEEP}`);
      if (this.#aliased > MAX_ALIASED_CHARACTERS)
        throw new YamlLimitError(offset, "the aliases up to here stand for over 64 MiB. Use fewer, or split the file.");
      // A problem in it is still shown where the alias stands.
      return [Object.create(target.node, { range: { value: node.range } }), target.extent];
    }
    const anchored: { node: object; extent?: Extent } = { node: node as object };
    if (isNode(node) && node.anchor) this.#anchors.set(node.anchor, anchored);
    if (isScalar(node)) extent.size += String(node.value).length;
    else if (isPair(node)) Object.assign(node, { key: inner(node.key, 0), value: inner(node.value, 0) });
    else if (isCollection(node)) node.items = node.items.map((item) => inner(item, 1));
    anchored.extent = extent;
    return [node, extent];
  }
}
