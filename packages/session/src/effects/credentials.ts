import type { Json, Secret } from "@trust-boundary/contract";
import { mapStrings } from "@trust-boundary/evaluator";

/** Text that is a credential and no more: the key alone, after a word such as "Bearer", as a flag's value, or in a URL. */
function isCredential(text: string, key: string): boolean {
  const rest = text.replace(key, "");
  return text.includes(key) && (/^([\w-]+[ =:])?$/.test(rest) || /^[a-z+]+:\/\/\S*$/i.test(rest));
}

/** Puts each secret's name in place of its value, where code presents it to a service as a credential. */
export function withoutCredentials<T extends Json>(value: T, secrets: Secret[]): T {
  const mask = (text: string, { name, value: key }: Secret): string =>
    isCredential(text, key) ? text.replaceAll(key, `<${name}>`) : text;
  return mapStrings(value, (text) => secrets.reduce(mask, text)) as T;
}
