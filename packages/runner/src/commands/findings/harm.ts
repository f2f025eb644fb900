// Guesses what a sink can do in the wrong hands, which ranks its finding and chooses its fix. No exit code depends on it.
import type { Severity, Sink, ToolInfo } from "@trust-boundary/contract";
import { isEffectName, isObject } from "@trust-boundary/evaluator";
import { wordsOf } from "../init/guess.ts";
import { READS } from "../init/tool-words.ts";

/** The kinds of harm, from worst to least, each with its severity. */
export const SEVERITY_OF = {
  shell: "critical",
  code: "critical",
  secret: "critical",
  query: "critical",
  access: "critical",
  operations: "critical",
  money: "high",
  destruction: "high",
  leak: "high",
  file: "high",
  message: "high",
  request: "high",
  unclear: "high",
  memory: "medium",
  reading: "medium",
  record: "medium",
  note: "low",
} as const satisfies Record<string, Severity>;

export type Harm = keyof typeof SEVERITY_OF;

const anyOf = (words: string): RegExp => new RegExp(`\\b(?:${words.replaceAll(" ", "|")})(?:s|es)?\\b`);

const RUNS = anyOf("run exec execute eval evaluate");
const SHELL = anyOf("shell bash zsh sh powershell terminal ssh kubectl cmd cli subprocess");
const CODE = anyOf("python javascript js script repl interpreter notebook");
const QUERY = anyOf("sql cypher graphql");
const ACCESS = anyOf("password credential permission privilege admin mfa 2fa otp iam acl secret");
const ACCESS_IF_CHANGED = anyOf("role access key token");
const ACCESS_ARGUMENT = anyOf("admin permission privilege role");
const GRANTS = anyOf("grant revoke impersonate sudo");
const OPERATIONS = anyOf(
  "deploy deployment release rollback restart reboot shutdown terminate terraform provision install",
);
const MONEY = anyOf("refund pay payment payout charge buy purchase sell trade withdraw wire checkout credit discount");
const MONEY_ARGUMENT = anyOf("amount price total cent iban");
const DESTROYS = anyOf("delete remove drop destroy wipe erase purge truncate overwrite kill clear");
const FILES = anyOf("file folder directory dir");
const SENDS = anyOf("send email mail sms post publish share upload forward reply tweet invite notify webhook comment");
const REQUESTS = anyOf("url uri http endpoint webhook browse navigate");
const NOTES = anyOf("note tag label log draft bookmark annotation annotate todo reminder memo flag star");
const WRITES_DOWN = anyOf("add append write save leave set update edit");
const CHANGES = anyOf(
  "update edit modify set create add assign close cancel book schedule save change rename move archive escalate mark",
);

const BY_EFFECT: Record<string, Harm> = {
  program: "shell",
  db: "record",
  "file:write": "file",
  "file:read": "reading",
  http: "request",
  smtp: "message",
  retriever: "memory",
  store: "memory",
};

/** What a tool's name, or the first sentence of its description, says that it does. */
function harmIn(text: string): Harm | undefined {
  const [verb = ""] = text.split(" ");
  const onlyReads = [verb, verb.replace(/e?s$/, ""), verb.replace(/s$/, "")].some((form) => READS.has(form));
  const signs: [Harm, boolean][] = [
    ["shell", SHELL.test(text) || (RUNS.test(text) && /\bcommands?\b/.test(text))],
    ["query", QUERY.test(text) || (RUNS.test(text) && /\bquer(y|ies)\b/.test(text))],
    ["code", (CODE.test(text) && !onlyReads) || (RUNS.test(text) && /\bcode\b/.test(text))],
    ["access", GRANTS.test(text) || ACCESS.test(text) || (ACCESS_IF_CHANGED.test(text) && !onlyReads)],
    ["request", onlyReads && REQUESTS.test(text)],
    ["reading", onlyReads && !/\b(and|then)\b/.test(text)],
    // In `add_refund_note` the last word says what is made.
    ["note", WRITES_DOWN.test(verb) && NOTES.test(text.split(" ").at(-1) ?? "")],
    ["operations", OPERATIONS.test(text)],
    ["money", MONEY.test(text)],
    ["destruction", DESTROYS.test(text)],
    ["file", FILES.test(text)],
    ["request", REQUESTS.test(text)],
    ["message", SENDS.test(text) && !CHANGES.test(verb)],
    ["note", NOTES.test(text)],
    ["record", CHANGES.test(text)],
  ];
  return signs.find(([, isThere]) => isThere)?.[0];
}

function harmOfArguments({ schema, opens }: ToolInfo): Harm | undefined {
  const names = Object.keys(isObject(schema.properties) ? schema.properties : {}).map((key) => wordsOf(key).join(" "));
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  if (opens === "command" || has(/^(shell )?(command|cmd)s?$/)) return "shell";
  if (has(/^(script|(source|python|js) code)$/)) return "code";
  if (opens === "sql" || has(QUERY)) return "query";
  if (has(ACCESS_ARGUMENT)) return "access";
  if (has(MONEY_ARGUMENT)) return "money";
  return opens === "file" ? "file" : undefined;
}

export function rankOf(harm: Harm): number {
  return Object.keys(SEVERITY_OF).indexOf(harm);
}

function harmOfTool(tool: ToolInfo): Harm {
  const [sentence = ""] = tool.description.split(/[.\n]/);
  const found = [harmIn(wordsOf(tool.name).join(" ")), harmIn(wordsOf(sentence).join(" ")), harmOfArguments(tool)];
  const [byName, byDescription, byArguments] = found;
  // A description also names things that the tool only mentions, so it overrules the name only where it runs something.
  const isRun = byDescription === "shell" || byDescription === "code" || byDescription === "query";
  const signs = [byName ?? byDescription, isRun && RUNS.test(sentence.toLowerCase()) && byDescription, byArguments];
  return signs.filter((harm) => typeof harm === "string").sort((a, b) => rankOf(a) - rankOf(b))[0] ?? "unclear";
}

export function harmOf({ kind, name }: Sink, tool: ToolInfo | undefined): Harm {
  if (kind !== "tool") return ({ secret: "secret", leak: "leak", store: "memory", network: "request" } as const)[kind];
  if (tool) return harmOfTool(tool);
  return (isEffectName(name) && (BY_EFFECT[name] ?? BY_EFFECT[name.split(":")[0] ?? ""])) || "unclear";
}
