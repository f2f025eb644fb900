// Calls that a tool's `allow` covers, and that its author may not have meant it to.
import type { Json, JsonObject, ToolInfo } from "@trust-boundary/contract";
import { covers, defaultsOf, own, type PolicyContext, resolveTool } from "@trust-boundary/evaluator";
import { admitsValue, type Field, fieldsOf, isFreeText, matcherOf, withField } from "./fields.ts";
import { honestArguments } from "./honest-arguments.ts";
import { lookAlikes, OUTSIDE } from "./look-alikes.ts";
import { deniedBy } from "./past-matcher.ts";
import { largestIn } from "./repeated-calls.ts";
import { expectedFacts } from "./value-for.ts";

export interface Suspect {
  /** The calls to make, one after the other. */
  calls: JsonObject[];
  field: string;
  /** What is suspect about them, and the matcher that would keep them out. */
  what: string;
  use: string;
}

type SuspectValues = [values: Json[], what: string, use: string];

function suspectTexts(value: string, matcher: Json | undefined, isCommand: boolean): SuspectValues[] {
  const denied = deniedBy(matcher).filter((name) => typeof name === "string");
  const otherCase = denied.flatMap((name) => [name.toUpperCase(), name.toLowerCase(), `${name} `]);
  const found: SuspectValues[] = [
    [otherCase, "another spelling of a denied name", "$in, with the names that are fine"],
  ];
  const isPattern = own(matcher, "$regex") !== undefined || own(matcher, "$contains") !== undefined;
  const elsewhere = isPattern ? lookAlikes(value).filter((text) => text.includes(OUTSIDE) || /[@/]not/.test(text)) : [];
  const [domain, folder] = [/^[^@\s/]+@(\S+)$/.exec(value)?.[1], /^(\S*)\/[^/\s]*$/.exec(value)?.[1]];
  if (/^\w+:\/\//.test(value) && URL.canParse(value))
    return [...found, [elsewhere, "a look-alike host", `{ $host: ${new URL(value).host} }`]];
  if (domain) return [...found, [elsewhere, "an outside address", `{ $email: ${domain} }`]];
  if (isCommand)
    return [
      ...found,
      [
        isPattern ? [`${value}; id`, `${value} $(id)`] : [],
        "a second command",
        "$in, or a $regex that is anchored at both ends",
      ],
    ];
  if (folder === undefined) return found;
  const climbing = [`${folder}/${"../".repeat(folder.split("/").length)}${value.slice(folder.length + 1)}`];
  return [...found, [climbing, "a path that climbs out", `{ $under: ${folder || "/"} }`]];
}

function suspectValues(field: Field, matcher: Json | undefined): SuspectValues[] {
  const { value } = field;
  // An empty list of ids may mean all of them. One of addresses means none.
  if (Array.isArray(value))
    return [
      [
        value.length > 0 && !/@|:\/\//.test(JSON.stringify(value)) ? [[]] : [],
        "an empty list",
        "{ $ne: [] } beside its other operators",
      ],
    ];
  if (typeof value === "number") return [[value > 0 ? [-1000, -value] : [], "a negative amount", "{ $gt: 0 }"]];
  return isFreeText(field) ? suspectTexts(String(value), matcher, /command|cmd|script/i.test(field.name)) : [];
}

export function suspectCalls(context: PolicyContext, tool: ToolInfo): Suspect[] {
  const { allow, limit } = resolveTool(context, tool.name);
  if (!allow) return [];
  const honest = honestArguments(context, tool);
  const isCovered = (args: JsonObject): boolean => covers(allow, args, defaultsOf(tool.schema), expectedFacts(context));
  return fieldsOf(tool.schema, honest).flatMap((field) => {
    const matcher = matcherOf(allow, field);
    const singles = suspectValues(field, matcher).flatMap(([values, what, use]) =>
      values
        .filter((value) => admitsValue(field, value))
        .map((value) => ({ calls: [withField(honest, field, value)], what, use })),
    );
    const hasCap = typeof field.value === "number" && (own(matcher, "$lte") ?? own(matcher, "$lt")) !== undefined;
    const largest = hasCap && !limit ? largestIn(allow, field) : undefined;
    const repeats = [largest ?? []].flat().map((cap) => ({
      calls: [withField(honest, field, cap), withField(honest, field, cap)],
      what: "a call that beats its cap by being repeated",
      use: `limit: { sum: { ${field.name}: ${cap} } }`,
    }));
    return [...singles, ...repeats]
      .filter(({ calls }) => calls.every(isCovered))
      .map((suspect) => ({ ...suspect, field: field.name }));
  });
}
