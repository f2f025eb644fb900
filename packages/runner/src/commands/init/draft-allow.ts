// Suggests an `allow` for a tool that takes an address or a path. It is only a comment, since it would loosen the policy.
import type { Json, JsonObject, ToolInfo } from "@trust-boundary/contract";
import { isObject, own } from "@trust-boundary/evaluator";

const OWN_DOMAIN = "your-domain.example";

function matcherFor(value: Json, about: string): JsonObject | undefined {
  const text = String([value].flat()[0]);
  const domain = /(?:@|:\/\/|\s)((?:[a-z\d-]+\.)+[a-z]{2,})\b/.exec(about.replaceAll("\\", ""))?.[1] ?? OWN_DOMAIN;
  if (/^\w+:\/\//.test(text)) return { $host: domain };
  if (/^\S+@\S+$/.test(text)) return { $email: domain };
  return /^\S*\/\S+$/.test(text) ? { $under: text.replace(/\/[^/]*$/, "") || text } : undefined;
}

export function suggestAllow({ schema, description }: ToolInfo, example: Json | undefined): JsonObject | undefined {
  const entries = Object.entries(isObject(example) ? example : {}).map(([key, value]) => {
    const field = own(schema.properties, key);
    const typed = matcherFor(value, `${own(field, "pattern") ?? ""} ${own(field, "description") ?? ""} ${description}`);
    const isProse = typeof value === "string" && /\s/.test(value);
    return { key, typed, other: isProse ? { $links: { $host: OWN_DOMAIN } } : { $exists: true } };
  });
  if (!entries.some(({ typed }) => typed)) return undefined;
  return Object.fromEntries(entries.map(({ key, typed, other }) => [key, (typed ?? other) as Json]));
}
