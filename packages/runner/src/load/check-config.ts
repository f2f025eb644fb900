import { type Issue, quote, validateConfig } from "@trust-boundary/contract";
import { checkKeys, checkRefused, checkToolMatchers, checkVersion } from "./check-shared.ts";
import { field, isObject, items, type Source } from "./source.ts";

function repeatedNames({ value, lineOf }: Source, list: "tools" | "roles"): Issue[] {
  const names = items(field(value, list)).map((entry) => field(entry, "name"));
  return names.flatMap((name, index) => {
    const first = names.indexOf(name);
    if (typeof name !== "string" || first === index) return [];
    const message = `${quote(name)} is already listed on line ${lineOf([list, first, "name"])}. Merge the two.`;
    return [{ path: [list, index, "name"], message }];
  });
}

function secretsInEnv(config: unknown): Issue[] {
  const env = field(config, "env");
  return items(field(config, "secrets")).flatMap((secret, index) => {
    const name = field(secret, "env") ?? secret;
    if (typeof name !== "string" || !isObject(env) || !Object.hasOwn(env, name)) return [];
    const message = `${quote(name)} is also in "env". A secret gets a canary value, so remove it from "env".`;
    return [{ path: ["secrets", index], message }];
  });
}

export function checkConfig(source: Source): Issue[] {
  const { value } = source;
  const newer = checkVersion(value);
  if (newer) return [newer];
  const validation = validateConfig(value);
  return [
    ...(validation.ok ? [] : validation.issues),
    ...checkKeys(value),
    ...repeatedNames(source, "tools"),
    ...repeatedNames(source, "roles"),
    ...secretsInEnv(value),
    ...items(field(value, "tools")).flatMap((tool, index) => [
      ...checkToolMatchers(tool, ["tools", index]),
      ...checkRefused(tool, ["tools", index]),
    ]),
  ];
}
