// The page or feed that stands in for a response which is not JSON. The text is wherever a scraper may look for it.
import type { AnyNode } from "acorn";
import { callsIn } from "../source/classify.ts";
import { nameOf, stringOf, syntaxOf } from "../source/syntax.ts";

const SELECTS = /^(\$\$?(eval)?|querySelector(All)?|find|children)$/;
const BY_ATTRIBUTE: Record<string, string> = { getElementById: "#", getElementsByClassName: "." };
const FEED = /\b(rss|feeds?|atom)\b|\.xml$/i;
/** A parser drops these tags, or gives them no text, where the page would have them. */
const NO_CONTAINER = /^(html|head|body|title|meta|link|script|style|img|input|br)$/;
const PARENTS: Record<string, string[]> = { tbody: ["table"], tr: ["table"], td: ["table", "tr"], th: ["table", "tr"] };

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

/** An element, or several inside each other, that the selector matches. */
function elementFor(selector: string, inner: string): string {
  const steps = selector.replace(/:[\w-]+(\([^)]*\))?/g, "").match(/(?:[\w.#-]|\[[^\]]*\])+/g) ?? [];
  return steps.reduceRight((html, step) => {
    const bare = step.replace(/\[.*\]/, "");
    const tag = /^[a-z]\w*/i.exec(bare)?.[0] ?? "div";
    const named = (sign: string): string =>
      bare
        .split(/(?=[.#])/)
        .filter((part) => part[0] === sign)
        .join(" ")
        .replaceAll(sign, "");
    const attributes = [...step.matchAll(/\[([\w-]+)\W?=?["']?([^\]"']*)/g)].map(
      ([, key, value]) => ` ${key}="${value}"`,
    );
    const element = `<${tag}${attributes.join("")} id="${named("#")}" class="${named(".")}">${html}</${tag}>`;
    const parents = Object.hasOwn(PARENTS, tag) ? (PARENTS[tag] ?? []) : [];
    return NO_CONTAINER.test(tag) ? html : parents.reduceRight((child, name) => `<${name}>${child}</${name}>`, element);
  }, inner);
}

/** Code may look for one selector inside what an earlier one found, so each element holds all the later ones. */
export function pageWith(text: string, wanted: string[]): string {
  const head = `<head><title>${text}</title><meta name="description" content="${text.replaceAll('"', "&quot;")}"></head>`;
  const selected = wanted.reduceRight((inner, selector) => elementFor(selector, `${text} ${inner}`), "");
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
