// Times are kept as text or bigint, since a number holds nanoseconds since 1970 only to the nearest 256.
import { isDateTime } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

/** From 1973 to 2286. A smaller number counts from boot or in another unit. */
const NANOSECONDS = /^[1-9]\d{17,18}$/;

function checked(digits: string): string | undefined {
  return NANOSECONDS.test(digits) ? digits : undefined;
}

export function fromSeconds(seconds: unknown, fraction = ""): string | undefined {
  return checked(`${seconds}${fraction.padEnd(9, "0").slice(0, 9)}`);
}

function fromDateTime(text: string): string | undefined {
  if (!isDateTime(text)) return undefined;
  const [, fraction = "", zone] = /^(?:\.(\d+))?(.*)$/.exec(text.slice(19)) ?? [];
  return fromSeconds(Date.parse(`${text.slice(0, 19)}${zone}`.toUpperCase()) / 1000, fraction);
}

/** JSON.parse has rounded the number, so its digits are read again from the record's text. */
function exactDigits(value: number, key: string, json: string): string | undefined {
  const label = `"${key}"`;
  for (let at = json.indexOf(label); at !== -1; at = json.indexOf(label, at + 1)) {
    const digits = /^\s*:\s*(\d+)\s*[,}]/.exec(json.slice(at + label.length, at + label.length + 200))?.[1];
    if (digits !== undefined && Number(digits) === value) return checked(digits);
  }
  return undefined;
}

/** Reads RFC 3339, nanoseconds or `{seconds, nanos}` under `key`. `json` is the text of the whole record. */
export function timeAt(holder: Record<string, unknown>, key: string, json = ""): string | undefined {
  const value = holder[key];
  if (typeof value === "number") return exactDigits(value, key, json);
  if (typeof value === "string") return checked(value) ?? fromDateTime(value);
  if (!isObject(value) || typeof value.seconds === "object" || typeof value.nanos === "object") return undefined;
  return fromSeconds(value.seconds, String(value.nanos ?? 0).padStart(9, "0"));
}

export function toDateTime(ns: string): string {
  return `${new Date(Number(ns.slice(0, -9)) * 1000).toISOString().slice(0, 20)}${ns.slice(-9)}Z`;
}
