// Each decoder here rewrites the escapes that it knows, and leaves the rest of the text as it is.

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

const CONTROLS = new Map(Object.entries({ n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", v: "\v", 0: "\0" }));

/** The named entities for ASCII punctuation and common typography. HTML escapers write the rest as numbers. */
const ENTITIES = new Map(
  [
    "amp& lt< gt> quot\" apos' excl! num# dollar$ percnt% lpar( rpar) ast* plus+ comma, period. sol/ colon: semi;",
    "equals= quest? commat@ lsqb[ lbrack[ bsol\\ rsqb] rbrack] hat^ lowbar_ grave` lcub{ lbrace{ vert| rcub} rbrace}",
    "hyphen- dash- ndash– mdash— lsquo‘ rsquo’ ldquo“ rdquo” hellip… euro€ pound£ szligß",
    "nbsp\u00a0 shy\u00ad zwnj\u200c zwj\u200d tab\t newline\n",
  ]
    .flatMap((line) => line.split(" "))
    .map((entry): [string, string] => [entry.slice(0, -1), entry.slice(-1)]),
);

const ACCENTS = new Map(
  Object.entries({ grave: 0x300, acute: 0x301, circ: 0x302, tilde: 0x303, uml: 0x308, ring: 0x30a, cedil: 0x327 }),
);

/** Decodes JSON and JavaScript escapes, and the backslashes of Markdown and shells. */
export function fromEscapes(text: string): string {
  return text.replace(
    /\\(?:u\{([\da-fA-F]{1,6})\}|u([\da-fA-F]{4})|U([\da-fA-F]{8})|x([\da-fA-F]{2})|([nrtbfv0]|[^a-zA-Z\d]))/g,
    (whole, braced?: string, short?: string, long?: string, byte?: string, single?: string) => {
      if (single !== undefined) return CONTROLS.get(single) ?? single;
      return character(Number.parseInt(braced ?? short ?? long ?? byte ?? "", 16)) ?? whole;
    },
  );
}

export function fromEntities(text: string): string {
  return text.replace(
    /&(?:#x([\da-f]{1,8});?|#(\d{1,8});?|([a-z]{2,8});)/gi,
    (whole, hex?: string, decimal?: string, name?: string) =>
      (name === undefined ? character(Number(decimal ?? `0x${hex}`)) : namedEntity(name)) ?? whole,
  );
}

/** Unlike `decodeURIComponent`, it carries on past a stray `%` or a broken byte. */
export function fromUrl(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) =>
    utf8.decode(Uint8Array.from(run.slice(1).split("%"), (pair) => Number.parseInt(pair, 16))),
  );
}

/** Decodes form encoding, which is URL-encoding with `+` for a space. */
export function fromForm(text: string): string {
  return /\S\+|\+\S/.test(text) ? fromUrl(text.replaceAll("+", " ")) : text;
}

/** Decodes Unicode tag characters, which are invisible copies of ASCII. */
export function fromTags(text: string): string {
  return text.replace(/[\u{e0000}-\u{e007f}]/gu, (tag) => String.fromCharCode(tag.charCodeAt(1) - 0xdc00));
}

function namedEntity(name: string): string | undefined {
  const accent = ACCENTS.get(name.slice(1));
  if (accent !== undefined) return (name.charAt(0) + String.fromCharCode(accent)).normalize();
  return ENTITIES.get(name.toLowerCase());
}

function character(code: number): string | undefined {
  return code <= 0x10ffff ? String.fromCodePoint(code) : undefined;
}
