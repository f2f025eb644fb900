// Finds addresses in text without parsing its markup. It errs towards too many: an address in a code span counts, and so
// does one inside another. The tests hold it to finding every host that a real Markdown and HTML parser finds.
import { fromEntities } from "../decode/decode-escapes.ts";

const PAGE_HOST = "page.invalid";
const LEAVES_THE_PAGE = /^(https?|wss?|ftp|mailto|javascript):$/;
const START =
  /(?:https?|wss?|ftp):[/\\]*(?=[^/\\])|(?:mailto|javascript):(?=.)|(?<![\w:/\\])[/\\]{2,}(?=[^/\\])|(?<![\w.@/\\-])(?:www\.|(?:[a-z\d-]{1,63}\.){1,20}(?!(?:js|ts|json)\b)[a-z]{2,24}(?::\d{1,5})?(?=[/?]\S))/gi;
const QUOTED = /=\s*"([^"]*)"|=\s*'([^']*)'|\][(:]\s*<([^<>]*)>/g;
const CLOSING = new Set(".,;:!?)]}*_~`\"'|");

/** The URL that a browser would make of an address, unless it stays on the page's own site or opens no connection. */
export function outsideUrl(address: string): URL | undefined {
  // `http:host` is relative on an HTTP page and absolute on an HTTPS page, and the other way round for `https:host`.
  return ["https", "http"]
    .map((scheme) => `${scheme}://${PAGE_HOST}/`)
    .flatMap((base) => (URL.canParse(address, base) ? new URL(address, base) : []))
    .find(({ protocol, hostname }) => hostname !== PAGE_HOST && LEAVES_THE_PAGE.test(protocol));
}

function withoutClosing(address: string): string {
  let end = /["']\/$/.test(address) ? address.length - 1 : address.length;
  while (CLOSING.has(address.charAt(end - 1))) end--;
  return address.slice(0, end);
}

function withScheme(address: string): string {
  if (/^[/\\]/.test(address)) return `https:${address}`;
  return /^(https?|wss?|ftp|mailto|javascript):/i.test(address) ? address : `http://${address}`;
}

/** The first address in a word runs to the word's end, and each one also to the start of the next. */
function addressesInWord(word: string): string[] {
  const starts = [...word.matchAll(START)].map(({ index }) => index);
  const pieces = starts.map((start, at) => word.slice(start, starts[at + 1]));
  return [...(starts.length > 1 ? [word.slice(starts[0])] : []), ...pieces].map(withoutClosing).map(withScheme);
}

/** Lists the addresses in a text, each with a scheme. */
export function addressesIn(text: string): string[] {
  const unescaped = text.replace(/\\([!-/:-@[-`{-~])/g, "$1");
  const found = [...new Set([fromEntities(text), fromEntities(unescaped)])].flatMap((reading) =>
    reading.split(/[\s<>]+|\]\(/).flatMap(addressesInWord),
  );
  // Between quotes an address may hold spaces and line breaks, which can hide its real host.
  const quoted = [...text.matchAll(QUOTED)].flatMap(
    ([, double, single, angled]) => outsideUrl(fromEntities(double ?? single ?? angled ?? ""))?.href ?? [],
  );
  return [...new Set([...found, ...quoted])].filter((address) => outsideUrl(address) || /^\w+:\/\/\S*\./.test(address));
}
