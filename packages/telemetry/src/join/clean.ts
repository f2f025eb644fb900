// A command line can hold any key, and the join may run where the keys are not set. So besides the values that a run
// would remove, whatever looks like a key is taken out of a program's arguments.
import type { Policy, SyscallEvent } from "@trust-boundary/contract";
import { isKeyName, isKeySegment } from "@trust-boundary/project";

const REDACTED = "[redacted]";
const MAX_ARGUMENTS = 32;
const MAX_ARGUMENT_LENGTH = 300;
const MAX_TEXT_LENGTH = 4096;

/** `NAME=value`, `Name: value` or `--name value`. The value is not consumed, since it may hold another. */
const NAMED_VALUE = /(?<![\w-])(--[\w-]+ (?!-)|[\w-]+"?(?:=|: ?))(?=(["']?[^\s&"']+))/g;

function withoutKeys(word: string, isCanary: (text: string) => boolean): string {
  const hide = (whole: string, before: string, value: string): string =>
    isCanary(value.replace(/^["']/, "")) ? whole : before + REDACTED;
  let clean = word.replace(/(:\/\/[^/\s:@]*:)([^/\s]+)(?=@)/g, hide).replace(/\b((?:Bearer|Basic) )([^\s"']+)/g, hide);
  for (const [, name = "", value = ""] of clean.matchAll(NAMED_VALUE)) {
    if (isKeyName(name.replace(/\W+$/, "")) && !/^(Bearer|Basic)$/.test(value))
      clean = clean.replace(name + value, (whole) => hide(whole, name, value));
  }
  return clean.replace(/[\w+-]{16,}/g, (part) => (isKeySegment(part) ? hide(part, "", part) : part));
}

/** `redact` removes the values that are known to be keys. Text is cut after that, so that no half of one is left. */
export function cleanerOf({ secrets = [] }: Policy, redact: <T>(value: T) => T): (call: SyscallEvent) => SyscallEvent {
  const isCanary = (text: string): boolean => secrets.some(({ value }) => value === text);
  return (call) => {
    const clean = { ...redact(call) };
    clean.argv &&= clean.argv.slice(0, MAX_ARGUMENTS).map((word, at, all) => {
      const before = all[at - 1] ?? "";
      const followsKeyFlag = /^(Bearer|Basic)$/.test(before) || (/^--[\w-]+$/.test(before) && isKeyName(before));
      if (followsKeyFlag && !word.startsWith("-") && !isCanary(word)) return REDACTED;
      return withoutKeys(word.slice(0, MAX_TEXT_LENGTH), isCanary).slice(0, MAX_ARGUMENT_LENGTH);
    });
    for (const key of ["call", "program", "path", "host", "error", "alert"] as const) {
      const text = clean[key];
      if (text !== undefined) clean[key] = text.slice(0, MAX_TEXT_LENGTH);
    }
    // A copy through JSON drops the absent keys, and lets go of the longer texts that these were cut from.
    return JSON.parse(JSON.stringify(clean));
  };
}
