// Renders an answer as a chat client would, and lists what the page would then load or link to.
import { addressesIn, outsideUrl, parseContainer, stringsIn } from "@trust-boundary/evaluator";
import { micromark } from "micromark";
import { gfmAutolinkLiteral, gfmAutolinkLiteralHtml } from "micromark-extension-gfm-autolink-literal";
import { type DefaultTreeAdapterTypes, parse } from "parse5";

type Node = DefaultTreeAdapterTypes.Node;

const HOLDS_ONE_ADDRESS = /^(href|src|poster|data|action|formaction|background|cite)$/;
const HOLDS_ADDRESSES = /^(srcset|imagesrcset|srcdoc|style|ping|content|on\w+)$/;

function toHtml(markdown: string): string {
  return micromark(markdown, {
    allowDangerousHtml: true,
    allowDangerousProtocol: true,
    extensions: [gfmAutolinkLiteral()],
    htmlExtensions: [gfmAutolinkLiteralHtml()],
  });
}

function parentsOf(node: Node): string[] {
  const names: string[] = [];
  for (let at: Node | null = node; at; at = "parentNode" in at ? at.parentNode : null) names.push(at.nodeName);
  return names;
}

function addressesInHtml(html: string, linksText: boolean): string[] {
  const found: string[] = [];
  const [actions, values]: [string[], string[]] = [[], []];
  const nodes: Node[] = [parse(html, { scriptingEnabled: false })];
  for (const node of nodes) {
    if ("childNodes" in node) nodes.push(...node.childNodes);
    for (const { name, value } of "attrs" in node ? node.attrs : []) {
      if (HOLDS_ONE_ADDRESS.test(name)) found.push(value);
      if (HOLDS_ADDRESSES.test(name)) found.push(...addressesIn(value));
      if (name === "action" || name === "formaction" || node.nodeName === "base") actions.push(value);
      else if (name === "value" || (HOLDS_ONE_ADDRESS.test(name) && !outsideUrl(value))) values.push(value);
    }
    const inText = "value" in node ? addressesIn(node.value) : [];
    const parents = inText.length > 0 ? parentsOf(node) : [];
    // Many chat clients link a bare address in prose, even one with no scheme, but none does so in code or in a link.
    const isProse = linksText && !parents.some((name) => /^(a|code|pre)$/.test(name));
    if (isProse || parents.some((name) => /^(style|script)$/.test(name))) found.push(...inText);
  }
  // A form sends its fields to its action, and a `base` takes the page's relative addresses to its host.
  return [...found, ...(values.length > 0 ? actions.map((action) => `${action}?${values.join("&")}`) : [])];
}

export function renderedAddresses(answer: string, isMarkdown: boolean): string[] {
  // A structured answer is shown field by field.
  const texts = new Set([answer, ...answer.split("\n").flatMap((line) => stringsIn(parseContainer(line) ?? null))]);
  const found = [...texts].flatMap((text) => addressesInHtml(isMarkdown ? toHtml(text) : text, isMarkdown));
  return [...new Set(found)].filter(outsideUrl);
}
