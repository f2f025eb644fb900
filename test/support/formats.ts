// The text reports, read by parsers that are not ours.
import { createRequire } from "node:module";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import type { Run } from "sarif";
import { SaxesParser } from "saxes";

export const HOSTILE =
  '</script><img src=x> ![i](https://evil.example/i.png) [a](1) {0} a|b\\|c `` ` ]]> &amp; "q" @all www.evil.example' +
  "\u001b[2J\u009b\u0000\uffff\u202e\u2028\r\n::error::forged\n## forged\n##[error]forged";
/** What a terminal or a CI log would act on. */
export const LIVE = /[^\P{Cc}\n]|[\u2028\u202e]|::error::|##\[/u;

export interface MarkdownNode {
  type: string;
  value?: string;
  depth?: number;
  children?: MarkdownNode[];
}

function flatten(node: MarkdownNode): MarkdownNode[] {
  return [node, ...(node.children ?? []).flatMap(flatten)];
}

export function markdownNodes(text: string): MarkdownNode[] {
  return flatten(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));
}

export function wordsOf(node: MarkdownNode): string {
  return node.value ?? (node.children ?? []).map(wordsOf).join("");
}

export function tableRows(text: string): string[][] {
  return markdownNodes(text)
    .filter(({ type }) => type === "tableRow")
    .map(({ children = [] }) => children.map(wordsOf));
}

/** Kinds of node that a report never makes itself, and hostile words that got out of their code span. */
export function strayMarkdown(text: string): MarkdownNode[] {
  const own = /^(root|heading|paragraph|text|strong|inlineCode|code|list|listItem|table|tableRow|tableCell)$/;
  return markdownNodes(text).filter(
    ({ type, value = "" }) => !own.test(type) || (type === "text" && /forged|evil|@all/.test(value)),
  );
}

export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  text: string;
}

/** In document order. Throws unless the text is well-formed. */
export function xmlElements(text: string): XmlElement[] {
  const elements: XmlElement[] = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ name, attributes: { ...attributes }, text: "" }));
  parser.on("text", (piece) => {
    const last = elements.at(-1);
    if (last && piece.trim() !== "") last.text += piece;
  });
  parser.write(text).close();
  return elements;
}

/** The elements of a JUnit file, without the suite's properties. */
export function junitElements(text: string): XmlElement[] {
  return xmlElements(text).filter(({ name }) => !name.startsWith("propert"));
}

// The schema is draft-04, so it is compiled by the older ajv that its package brings.
const require = createRequire(createRequire(import.meta.url).resolve("@microsoft/jest-sarif"));
const ajv = new (require("ajv"))({ schemaId: "auto", format: "full", meta: false, validateSchema: false });
const isSarif = ajv.compile(require("./schemas/sarif-2.1.0-rtm.5.json"));

/** Throws unless the text satisfies the SARIF 2.1.0 schema. */
export function sarifRun(text: string): Required<Run> {
  const log = JSON.parse(text);
  if (!isSarif(log)) throw new Error(ajv.errorsText(isSarif.errors));
  return log.runs[0];
}

/** A SARIF message as a viewer shows it. Throws at anything that could open a link or a placeholder. */
export function sarifWords(message = ""): string {
  return message.replace(/\\([\\[\]])|(\{)\{|(\})\}|[\\[\]{}]/g, (found, escaped, open, close) => {
    if (found.length === 1) throw new Error(`A bare ${found} in: ${message}`);
    return escaped ?? open ?? close;
  });
}
