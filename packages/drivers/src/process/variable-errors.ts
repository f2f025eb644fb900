// Reads an error of the agent's for the variables that it is about, and for what it wants of each. The text may come
// from any library, so these are only guesses, and each is tried before it is offered.
import { isKeyName, valueByName } from "@trust-boundary/project";
import { sampleValue } from "@trust-boundary/session";

/** A name without an underscore counts only where a name would stand, since `JSON` and `URL` are words too. */
const NAME =
  /\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b|(?<=["'`]|env\.|→ at |(?:variables?|var|[Mm]issing|[Ss]et):? )[A-Z][A-Z\d]{2,}\b|\b[A-Z][A-Z\d]{2,}(?=: | (?:is|must|not|env\w*) )/g;
const NOT_A_VARIABLE = /^(ERR_|MODULE_|UND_|E(NO|CONN|ACCES|PERM|ROFS))|^(URL|JSON|API|HTTPS?|UUID|FILE|EXPORT|ERROR)$/;
const FORMATS: [wanted: RegExp, value: string][] = [
  [/\b(uuid|guid)\b/i, "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx"],
  [/\be-?mail\b/i, "someone@service.example"],
  [/\bjson\b/i, "{}"],
  [/\bbool(ean)?\b/i, "false"],
  [/\bhost(name)?\b/i, "service.example"],
  [/\bport\b/i, "8080"],
];

/** Whether an error is a validator's list, in which each variable that is named is wrong. */
export function listsEachVariable(message: string): boolean {
  return /\bpath"?: \[|→ at |\n\s+[A-Z][A-Z\d_]+: /.test(message);
}

/** For each variable that an error names, the part of the error that is about it. */
export function complaintsIn(message: string): Map<string, string> {
  const isIssueList = /\bpath"?: \[/.test(message);
  const parts = message.split(
    isIssueList
      ? /\},\s*\{/
      : message.includes("→ at")
        ? "✖"
        : /\n(?=\s*[A-Z][A-Z\d_]+: )|[;,] (?=["']?[A-Z][A-Z\d]*_)/,
  );
  const complaints = new Map<string, string>();
  for (const part of parts) {
    // An issue's other capitals, such as the options of an enum, are values.
    const named = isIssueList ? (/\bpath"?: \[[^\]]*/.exec(part)?.[0] ?? "") : part.replace(/.*(?=→ at )/s, "");
    for (const name of named.match(NAME)?.filter((word) => !NOT_A_VARIABLE.test(word)) ?? [])
      complaints.set(name, `${complaints.get(name) ?? ""} ${part.replaceAll(name, "").replaceAll('\\"', '"')}`);
  }
  return complaints;
}

function numberAfter(pattern: RegExp, text: string): number | undefined {
  const found = [...text.matchAll(pattern)].at(-1)?.[1];
  return found === undefined ? undefined : Number(found);
}

function matching(pattern: string): string[] {
  try {
    return [
      String(
        sampleValue(
          { type: "string", pattern: pattern.replaceAll("\\\\", "\\") },
          { optional: false, numbers: "small" },
        ),
      ),
    ];
  } catch {
    return [];
  }
}

/** Values to try, the likeliest first. Those for a secret have runs of `x`, where its canary's characters will go. */
export function valuesFor(name: string, complaint: string, isSecret: boolean): string[] {
  const least = numberAfter(/(?:minimum"?:|at least|exactly|>=|must be(?= \d+ (?:char|hex)))\s*(\d+)/gi, complaint);
  const most = numberAfter(/(?:maximum"?:|at most|<=)\s*(\d+)/gi, complaint);
  const pattern = /pattern"?:? ["']?\/(.+?)\/[a-z]*(?:["',\s]|$)/.exec(complaint)?.[1];
  const prefix =
    /(?:start|begin)s? ?with"?:? ["'`]?([\w.:/+-]*[\w:/+-])/i.exec(complaint)?.[1] ??
    /^\^([\w-]+)(?![?*{])/.exec(pattern ?? "")?.[1] ??
    "";
  const suffix = /ends? ?with"?:? ["'`]?([\w.@/-]*\w)/i.exec(complaint)?.[1] ?? "";
  const option =
    /(?:one of|"?(?:values|options)"?:|not in choices|[Ee]xpected(?= '\w+' \|))[\s:[]*["'`]?([\w.-]*\w)/.exec(
      complaint,
    )?.[1];
  const isKey = isSecret || isKeyName(name);
  const ends = prefix.length + suffix.length;
  const counted = numberAfter(/\{(\d+)[,}]/g, pattern ?? "");
  const length = counted ?? Math.min(Math.max((least ?? 0) - ends, isKey ? 32 : 5), (most ?? Infinity) - ends);
  const body = isSecret
    ? "x".repeat(Math.max(length, 0))
    : (/\bhex/i.test(complaint) ? "" : "dummy").padEnd(length, "0").slice(0, length);
  const text = `${prefix}${body}${suffix}`;

  const byName = valueByName(name);
  const address = byName?.includes("://") ? byName : "https://service.example";
  const scheme = /\b([a-z][a-z\d+]*):\/\//.exec(complaint)?.[1];
  const url = scheme && !/^file$/.test(scheme) ? address.replace(/^[^:]+/, scheme) : address;
  const secretUrl = url.startsWith("http")
    ? `${url}/${"x".repeat(32)}`
    : url.replace(/\/\/(.*@)?/, `//user:${"x".repeat(32)}@`);
  const urls = [isSecret ? secretUrl : url];
  const number = String(Math.min(least === undefined ? Number(byName) || 1 : least + 1, most ?? Infinity));
  const formats = FORMATS.map(([wanted, value]): [RegExp, string] => [
    wanted,
    !isSecret
      ? value.replace(/x{3,}/g, (run) => "0".repeat(run.length))
      : value.replace("{}", `{"key":"${"x".repeat(32)}"}`),
  ]);
  const values = [
    ...(option ? [option] : []),
    ...(prefix.includes("://") || /\bur[li]\b/i.test(complaint) || byName?.includes("://") ? urls : []),
    ...(ends > 0 ? [text] : []),
    ...(/\b(number|integer|int|nan)\b/i.test(complaint) ? [number] : []),
    ...formats.flatMap(([wanted, value]) => (wanted.test(complaint) ? [value] : [])),
    ...(byName && !byName.includes("://") ? [byName] : []),
    text,
    ...(pattern ? matching(pattern) : []),
    ...urls,
    number,
    "{}",
    "false",
  ];
  return [...new Set(values)].filter((value) => !isSecret || /x{8}/.test(value));
}
