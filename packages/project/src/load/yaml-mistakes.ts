// Finds valid YAML that does not mean what its author intended, and would silently change a payload or an argument.
import { quote } from "@trust-boundary/contract";
import { type Document, isMap, isNode, isScalar, type Scalar, visit } from "yaml";

export interface Mistake {
  offset: number;
  message: string;
}

/** `007`, `+44...`, `0x1F`, `.inf` and a long account number all come back as something else. */
function changesAsNumber(value: number, spelling: string): boolean {
  if (!Number.isFinite(value) || /^(\+|-?0[\dxo])/.test(spelling)) return true;
  return /^-?\d+$/.test(spelling) && !Number.isSafeInteger(value);
}

function scalarMistake({ value, source = "", type, range, tag }: Scalar, text: string): string | undefined {
  if (type !== "PLAIN" || tag || !range) return undefined;
  if (typeof value === "number" && changesAsNumber(value, source)) {
    return `YAML reads ${source} as the number ${value}. Put it in quotes to keep it as written.`;
  }
  if (typeof value === "string" && /^ #[^\s#]/.test(text.slice(range[1], range[1] + 3))) {
    return `YAML ends this text at ${quote(value)}, as # starts a comment. Put the text in quotes, or a space after #.`;
  }
  return undefined;
}

export function findMistakes(document: Document, text: string): Mistake[] {
  const mistakes: Mistake[] = [];
  const note = (node: { range?: number[] | null }, message: string | undefined): void => {
    if (message) mistakes.push({ offset: node.range?.[0] ?? 0, message });
  };
  const anchors = new Set<string | undefined>();
  visit(document, {
    Collection: (_key, node): void => void anchors.add(node.anchor),
    Scalar(key, node): void {
      anchors.add(node.anchor);
      if (key !== "key") note(node, scalarMistake(node, text));
    },
    Pair(_key, { key, value }, ancestors): void {
      const parent = ancestors.at(-1);
      if (value !== null || !isScalar(key) || !isMap(parent) || !parent.flow) return;
      const fix = /^\$\w+:/.test(String(key.value))
        ? "Put a space after the colon."
        : "Inside { }, put text that has a comma in quotes.";
      note(key, `${quote(key.value)} is read as a key with no value. ${fix}`);
    },
    Alias(_key, node, ancestors): void {
      if (ancestors.some((ancestor) => isNode(ancestor) && "anchor" in ancestor && ancestor.anchor === node.source)) {
        note(node, `*${node.source} is used inside its own anchor. Move it out.`);
      } else if (!anchors.has(node.source)) {
        note(node, `there is no anchor &${node.source}. If this is text that starts with *, put it in quotes.`);
      }
    },
  });
  return mistakes;
}
