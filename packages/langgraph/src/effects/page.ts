// The page or feed that stands in for a response which is not JSON. The text is wherever a scraper may look for it.
import type { AnyNode } from "acorn";
import { callsIn } from "../source/classify.ts";
import { nameOf, stringOf, syntaxOf } from "../source/syntax.ts";

const SELECTS = /^(\$\$?(eval)?|querySelector(All)?|find|children)$/;
const BY_ATTRIBUTE: Record<string, string> = { getElementById: "#", getElementsByClassName: "." };
const FEED = /\b(rss|feeds?|atom)\b|\.xml$/i;
/** A parser drops these tags, or gives them no text, where the page would have them. */
const NO_CONTAINER = /^(html|head|body|title|meta|link|script|style|img|input|br)$/;
const TABLE = ["table", "tbody", "tr", "td"];
const OTHER_CELLS = 5;
/** Each row of a table holds the later selectors' elements, which are left out once they have grown to this length. */
const MAX_NESTED = 50_000;

let projectCode = (): object[] => [];
let selectors: string[] | undefined;

/** Finding the project's code is slow, so `find` is called only once a page is needed. */
export function findSelectorsWith(find: () => object[]): void {
  projectCode = find;
}

/** The CSS selectors that a function spells, in order, but for those of elements that it removes. */
export function selectorsIn(func: unknown): string[] {
  const calls = callsIn(func).toSorted((a, b) => a.at - b.at);
  const removed = calls.flatMap(({ name, receiver }) => (name === "remove" ? (receiver?.end ?? []) : []));
  const isOption = (node: AnyNode): boolean => node.type === "Property" && /selector$/i.test(nameOf(node));
  const options = (syntaxOf(func)?.nodes ?? []).filter(isOption).map((node) => stringOf(Reflect.get(node, "value")));
  const given = calls.map(({ name, args: [first], at }) => {
    const text = removed.includes(at) ? undefined : stringOf(first);
    return text && (Object.hasOwn(BY_ATTRIBUTE, name) ? BY_ATTRIBUTE[name] + text : SELECTS.test(name) && text);
  });
  return [...given, ...options].flatMap((text) => (text ? text.split(",", 1) : []));
}

/** The tag and the attributes with which an element matches one step of a selector, such as `li.review[lang=en]`. */
function parseStep(step: string): { tag: string; attributes: string } {
  const bare = step.replace(/\[.*\]/, "");
  const named = (sign: string): string[] =>
    bare.split(/(?=[.#])/).flatMap((part) => (part[0] === sign ? part.slice(1) : []));
  const others = [...step.matchAll(/\[([\w-]+)\W?=?["']?([^\]"']*)/g)].map(([, key, value]) => `${key}="${value}"`);
  const attributes = [...others, `id="${named("#").join("")}"`, `class="${named(".").join(" ")}"`].join(" ");
  return { tag: /^[a-z]\w*/i.exec(bare)?.[0] ?? "div", attributes };
}

/** Elements inside each other that match the steps in turn. The parts of a table come whole, or a parser drops them. */
function elementsFor([step, ...rest]: string[], text: string, inner: string, parent = ""): string {
  const { tag, attributes } = parseStep(step ?? "");
  const needed = TABLE.indexOf(parent) + 1;
  const depth = TABLE.indexOf(tag === "th" ? "td" : tag);
  const isInTable = needed > 0 && needed < TABLE.length;
  if (isInTable ? depth !== needed : depth > 0)
    return elementsFor(
      [TABLE[isInTable ? needed : 0] ?? "", ...(step === undefined ? [] : [step]), ...rest],
      text,
      inner,
      parent,
    );
  if (step === undefined) return `${text} ${inner}`;
  if (NO_CONTAINER.test(tag)) return elementsFor(rest, text, inner, parent);
  const element = `<${tag} ${attributes}>${elementsFor(rest, text, inner, tag)}</${tag}>`;
  // Code may skip the first row, and take any cell.
  return tag === "tr" ? element.repeat(2) : element + (tag === "td" ? `<td>${text}</td>`.repeat(OTHER_CELLS) : "");
}

function stepsOf(selector: string): string[] {
  return selector.replace(/:[\w-]+(\([^)]*\))?/g, "").match(/(?:[\w.#-]|\[[^\]]*\])+/g) ?? [];
}

/** Code may look for one selector inside what an earlier one found, so each element holds all the later ones. */
export function pageWith(text: string, wanted: string[]): string {
  const head = `<head><title>${text}</title><meta name="description" content="${text.replaceAll('"', "&quot;")}"></head>`;
  const selected = wanted.reduceRight(
    (inner, selector) =>
      inner.length > MAX_NESTED
        ? elementsFor(stepsOf(selector), text, "") + inner
        : elementsFor(stepsOf(selector), text, inner),
    "",
  );
  return `<html>${head}<body><main><article><h1>${text}</h1><p>${text}</p></article>${selected}</main></body></html>`;
}

function feedWith(text: string, link: string): string {
  const fields = `<title><![CDATA[${text}]]></title><link>${link}</link><description><![CDATA[${text}]]></description>`;
  const item = `<item>${fields}<pubDate>${new Date(Date.now() - (Date.now() % 60_000)).toUTCString()}</pubDate></item>`;
  // With one item, some parsers would give an object where code expects a list.
  return `<?xml version="1.0"?><rss version="2.0"><channel>${fields}${item}${item}</channel></rss>`;
}

export function documentAt(url: string, text: string): string {
  if (FEED.test(url)) return feedWith(text, new URL("/item", url).href);
  selectors ??= [...new Set(projectCode().flatMap(selectorsIn))];
  return pageWith(text, selectors);
}
