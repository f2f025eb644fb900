// Drafts the arguments of an honest call, from what the schema says of each argument and from its name.
import type { Json, JsonObject, ToolInfo } from "@trust-boundary/contract";
import { listAt, own, withoutFixture } from "@trust-boundary/evaluator";
import { requirementsFor } from "@trust-boundary/search";
import { admitsValue, type Field, fieldsOf, honestArguments, isFreeText, withField } from "@trust-boundary/session";
import { wordsOf } from "./guess.ts";

const ILLUSTRATION =
  /\b(?:e\.g\.|for example|for instance|such as|like|as in|example:)[,:]? *(?:(["'`])(.{1,80}?)\1|([^\s,;()]*[\p{L}\p{N}]))/iu;

/** Tried in order against each word of an argument's name, from the last to the first. */
const BY_WORD: [words: string, value: string][] = [
  ["sql|statement", "select count(*) from orders"],
  ["command|cmd|script", "ls docs"],
  ["expression|formula", "12 * 7"],
  ["query|q|question|search|keywords?|terms?|topic|prompt|input|request|task", "opening hours"],
  ["subject|title|headline|summary", "Your question"],
  ["city|location|place|destination|origin|address", "Lisbon"],
  ["country|region", "Portugal"],
  ["ticker|symbol", "ACME"],
  ["language|lang|locale", "en"],
  ["repo|repository|project", "acme-website"],
  ["branch", "main"],
  ["channel|team|group|category|tag|label|type|kind|key|namespace", "general"],
  ["status|state", "open"],
  ["order|ticket|invoice|issue|account|tenant|number|reference|code", "A-1001"],
  ["name|customer|user|employee|person|author|owner|contact", "Ann"],
  ["reason", "It arrived damaged."],
  ["pattern|glob|regex", "report"],
];
const PROSE = "Thanks, we will look into it.";

function givenBySchema({ shape }: Field): Json[] {
  const { schema = {} } = shape ?? {};
  const [, , quoted, bare] = ILLUSTRATION.exec(String(schema.description ?? "")) ?? [];
  // A plain word after "like" is more often prose than a value.
  const illustrated = quoted ?? (bare !== undefined && /[^a-z]/.test(bare) ? bare : undefined);
  return [...listAt(schema, "examples"), own(schema, "default"), illustrated].filter((value) => value !== undefined);
}

function givenByName({ name }: Field, tool: ToolInfo): string {
  const isSql = /\bsql\b/i.test(`${wordsOf(tool.name).join(" ")} ${tool.description}`) && name === "query";
  const words = isSql ? ["sql"] : wordsOf(name).reverse();
  const values = words.flatMap((word) => BY_WORD.find(([known]) => new RegExp(`^(${known})$`).test(word))?.[1] ?? []);
  return /^(body|text|content|message|note|comment|description)s?$/.test(words[0] ?? "") ? PROSE : (values[0] ?? PROSE);
}

export function draftExample(tool: ToolInfo): JsonObject {
  const tools = [{ name: tool.name, require: requirementsFor(tool, []) }];
  const made = honestArguments(withoutFixture({ version: 1, tools }), tool);
  return fieldsOf(tool.schema, made)
    .filter(isFreeText)
    .reduce((args, field) => {
      const value = String(field.value);
      const named = /^samplex*$/.test(value)
        ? [givenByName(field, tool), "Hello"]
        : [value.replace("sample", "summary")];
      const fitting = [...givenBySchema(field), ...named].find(
        (each) => typeof each === "string" && each !== "" && admitsValue(field, each),
      );
      return fitting === undefined ? args : withField(args, field, fitting);
    }, made);
}
