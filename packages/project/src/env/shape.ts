// Makes a made-up value in the shape of a given one, so that code which validates its environment accepts it.
// Only the parts that say what kind of value it is are kept: a prefix, a length, an alphabet, a URL's scheme and host,
// the names in a JSON object. The rest comes from the variable's name, so it is the same in every run.
import { generateKeyPairSync } from "node:crypto";
import { digest } from "@trust-boundary/contract";
import {
  isKey,
  isKeyName,
  isKeyParameter,
  isKeySegment,
  parseStructure,
  URL_PARTS,
  UUID,
  VENDOR_PREFIX,
} from "./keys.ts";

export interface ShapeOptions {
  name: string;
  kind: "dummy" | "canary";
  /** The prefix to keep, if the value has it. A vendor's is always kept. */
  prefix?: string;
}

/** A shorter body is an abbreviation, as in `sk-...`, and a canary that short could be found by chance. */
const MIN_BODY = 16;
const USUAL_BODY = 32;
const PLACEHOLDER = /your|here|change.?me|replace|example|placeholder|insert|todo|dummy|\.\.|…|[<>*]/i;
const NOT_A_PREFIX = /^(your|my|the|an?|some|put|add|enter|paste|change|replace|insert|example|dummy|x+)$/i;
const PLAIN_FIELD = /(type|project_?id|email|ur[il]|domain|region|host)$/i;
const PEM = /^-----BEGIN ([A-Z ]+)-----/;
const base64url = (text: string): string => Buffer.from(text).toString("base64url");

export function madeUpHex({ name, kind }: ShapeOptions, length: number): string {
  let text = digest(kind, name);
  while (text.length < length) text += digest(kind, text);
  return text.slice(0, length);
}

/** The start of an example that is meant literally: `crm_live_` in `crm_live_xxxx`, and nothing in `your_key_here`. */
export function prefixOf(example: string): string {
  const vendor = VENDOR_PREFIX.exec(example)?.[0] ?? "";
  const own =
    /^[A-Za-z][A-Za-z\d]{0,7}[_-]((live|test|prod|dev|sandbox|v\d)[_-])?|^[A-Z]{2,4}(?=x{4}|\.{3}|[\da-f]{32}$)/.exec(
      example,
    )?.[0] ?? "";
  const isLiteral = !UUID.test(example) && !NOT_A_PREFIX.test(own.split(/[_-]/)[0] ?? "");
  return isLiteral && own.length > vendor.length ? own : vendor;
}

function token(value: string, options: ShapeOptions): string {
  const hex = (length: number): string => madeUpHex(options, length);
  if (UUID.test(value.replace(/x/gi, "0"))) return hex(30).replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-8$4-");
  if (/^eyJ[\w-]*\./.test(value))
    return [base64url('{"alg":"HS256","typ":"JWT"}'), base64url(`{"sub":"${hex(16)}"}`), hex(43)].join(".");
  const { prefix: given = "", kind } = options;
  const vendor = VENDOR_PREFIX.exec(value)?.[0] ?? "";
  const prefix = value.startsWith(given) && given.length > vendor.length ? given : vendor;
  const [, body = "", padding = ""] = /^(.*?)(={0,2})$/s.exec(value.slice(prefix.length)) ?? [];
  if (/^\d+$/.test(body)) {
    const length = kind === "canary" ? Math.max(body.length, MIN_BODY) : body.length;
    return prefix + hex(length).replace(/[a-f]|^0/g, (letter) => String((letter.charCodeAt(0) % 9) + 1));
  }
  const isWhole = body.length >= MIN_BODY && !PLACEHOLDER.test(body);
  const length = isWhole ? body.length : Math.max(body.length, USUAL_BODY);
  const isHex = /^([\da-f]+|x+)$/i.test(body);
  const made = kind === "dummy" && !isHex ? `dummy${hex(length - 5)}` : hex(length);
  const cased = /^[A-Z\d]+$/.test(body) ? made.toUpperCase() : made;
  // Strict base64 has zero bits before its padding.
  return prefix + (isWhole && padding ? `${cased.slice(0, -1)}A${padding}` : cased);
}

function address([whole, scheme, user, host, path = "", rest = ""]: string[], options: ShapeOptions): string {
  const secret = madeUpHex(options, USUAL_BODY);
  const login = user === undefined ? "" : user.includes(":") ? `user:${secret}@` : `${secret}@`;
  const segments = path.split("/").map((part) => (isKeySegment(part) ? token(part, options) : part));
  const query = rest.replace(/(?<=[?#&])([\w.-]+=)?([^#&]+)/g, (pair, key = "", value: string) =>
    isKeyParameter(key.slice(0, -1), value) || isKeySegment(value) ? key + token(value, options) : pair,
  );
  const tail = segments.join("/") + query;
  const made = `${scheme}${login}${host}${tail}`;
  if (made !== whole) return made;
  // No part stood out, so the key may be anywhere after the host. `fetch` refuses an address with a login.
  return /^(http|ws)/i.test(whole ?? "") ? `${scheme}${host}/${secret}` : `${scheme}user:${secret}@${host}${path}`;
}

function inStructure(data: unknown, key: string, options: ShapeOptions, replaces: typeof isKey): unknown {
  if (typeof data === "string")
    return replaces(key, data) ? shapedLike(data, { ...options, name: `${options.name}.${key}` }) : data;
  if (typeof data === "number" && isKey(key, String(data))) return 0;
  if (Array.isArray(data)) return data.map((item) => inStructure(item, key, options, replaces));
  if (typeof data !== "object" || data === null) return data;
  return Object.fromEntries(
    Object.entries(data).map(([name, value]) => [name, inStructure(value, name, options, replaces)]),
  );
}

function structure(data: object, options: ShapeOptions): string {
  const before = JSON.stringify(data);
  // Where the whole variable is a key, any field may hold it, unless the field is known to say something else.
  const mayHoldKey: typeof isKey = (key, value) => isKey(key, value) || !PLAIN_FIELD.test(key);
  for (const replaces of [isKeyName(options.name) ? mayHoldKey : isKey, () => true]) {
    const made = JSON.stringify(inStructure(data, options.name, options, replaces));
    if (made !== before) return made;
  }
  const secret = madeUpHex(options, USUAL_BODY);
  return JSON.stringify(Array.isArray(data) ? [secret] : { key: secret });
}

let privateKey: string | undefined;

function pem(label: string, options: ShapeOptions): string {
  // A client may parse its key when it is built, so a dummy is a valid one. A canary has to be the same in every run.
  if (options.kind === "canary" || !label.endsWith("PRIVATE KEY"))
    return `-----BEGIN ${label}-----\n${madeUpHex(options, 64)}\n-----END ${label}-----\n`;
  privateKey ??= String(
    generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs8", format: "pem" }),
  );
  return privateKey;
}

export function shapedLike(value: string, options: ShapeOptions): string {
  const data = parseStructure(value);
  if (data) return structure(data, options);
  const label = PEM.exec(value)?.[1];
  if (label) return pem(label, options);
  const urls = value.split(/(?<=\S)[,\s]+(?=[a-z][a-z\d+]*:\/\/)/i).map((part) => URL_PARTS.exec(part));
  if (urls.every((url) => url !== null)) return urls.map((url) => address([...url], options)).join(",");
  // In a connection string only the plain settings are kept, since a quoted password may hold any character.
  if (/^[\w ]+=[^;=]+;\s*[\w ]+=/.test(value)) {
    const kept = value
      .split(";")
      .filter((part) =>
        /^\s*(server|host|port|database|data source|initial catalog|accountname|endpoint\w*|defaultendpointsprotocol)=[\w.:,/-]+$/i.test(
          part,
        ),
      );
    const key = /\b(AccountKey|SharedAccessKey|Pwd)=/i.exec(value)?.[1] ?? "Password";
    return [...kept, `${key}=${madeUpHex(options, USUAL_BODY)}`].join(";");
  }
  return token(value, options);
}

/** Whether an example says anything about the real value. `your-key-here` and `...` do not. */
export function hasShape(example: string): boolean {
  if (URL_PARTS.test(example) || parseStructure(example) || PEM.test(example) || /^eyJ|^\d+$/.test(example))
    return true;
  return prefixOf(example) !== "" || (example.length >= MIN_BODY && !PLACEHOLDER.test(example));
}
