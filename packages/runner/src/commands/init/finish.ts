// Finishes a config that already exists. What the user wrote always wins, and stays as it was written.
import { isDeepStrictEqual } from "node:util";
import { type Config, inputError, type Json, type ToolPolicy } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { dataOf, type Insertion, insertInto } from "@trust-boundary/project/edit";
import { parseDocument } from "yaml";
import { type Draft, settingLine, toolLines } from "./draft.ts";

/** Something that the config lacks, and what to call it in a message. */
type Addition = Insertion & { label: string };

/**
 * An absent `sensitivity` or `untrusted` is the user's choice of the default, so only facts about the code are added.
 * So are `private` and `outbound`, without which no leak would be looked for. `false` keeps them out.
 */
function missingFacts(own: ToolPolicy, { returns, node, client, ...flow }: ToolPolicy): Partial<ToolPolicy> {
  const isStoodIn = own.run !== "real" && !own.terminal;
  const isPlaced = own.node !== undefined || own.client !== undefined || !isStoodIn;
  const fitsSource = own.untrusted || !JSON.stringify(returns ?? "").includes("{{");
  return {
    ...(own.returns === undefined && returns !== undefined && isStoodIn && fitsSource && { returns }),
    ...(own.private === undefined && flow.private && { private: true }),
    ...(own.outbound === undefined && flow.outbound && { outbound: true }),
    ...(!isPlaced && node !== undefined && { node }),
    ...(!isPlaced && client && { client }),
  };
}

function mergeTools(own: ToolPolicy[], drafted: ToolPolicy[]): ToolPolicy[] {
  const listed = own.map((tool) => ({
    ...tool,
    ...missingFacts(tool, drafted.find(({ name }) => name === tool.name) ?? tool),
  }));
  return [...listed, ...drafted.filter(({ name }) => !own.some((tool) => tool.name === name))];
}

/**
 * A config for the drafting to change. Whatever is assigned to it, it reads back with the user's values on top, so
 * that the agent is explored as it will be scanned.
 */
export function overlaidWith(own: Config): Config {
  const merge = (key: string | symbol, drafted: unknown): unknown => {
    const given: unknown = Reflect.get(own, key);
    if (given === undefined) return drafted;
    if (key === "tools") return mergeTools(own.tools ?? [], (drafted as ToolPolicy[] | undefined) ?? []);
    if (key === "secrets") return withSecrets(own.secrets ?? [], (drafted as Config["secrets"]) ?? []);
    const isByName = (key === "env" || key === "context") && isObject(given as Json) && isObject(drafted as Json);
    return isByName ? { ...(given as object), ...(drafted as object), ...(given as object) } : given;
  };
  return new Proxy(structuredClone(own), { get: (drafted, key) => merge(key, Reflect.get(drafted, key)) });
}

type Secrets = NonNullable<Config["secrets"]>;

function nameOf(secret: Secrets[number]): string {
  return typeof secret === "string" ? secret : secret.env;
}

function withSecrets(own: Secrets, drafted: Secrets): Secrets {
  return [...own, ...drafted.filter((secret) => !own.map(nameOf).includes(nameOf(secret)))];
}

function toolAdditions(own: Config, { config, tools }: Draft): Addition[] {
  const added = (config.tools ?? []).slice(own.tools?.length ?? 0).map((policy) => {
    const tool = tools.find((each) => each.policy.name === policy.name) ?? { policy, why: "" };
    const lines = toolLines(tool);
    return { path: ["tools"], value: parseDocument(lines.join("\n")).toJS()[0], lines, label: `tool ${policy.name}` };
  });
  if (own.tools === undefined) {
    const lines = ["tools:", ...added.flatMap((tool) => tool.lines.map((line) => `  ${line}`))];
    const label = added.map((tool) => tool.label).join(", ");
    return added.length > 0 ? [{ path: [], key: "tools", value: added.map(({ value }) => value), lines, label }] : [];
  }
  const facts = own.tools.flatMap((tool, index) =>
    Object.entries(config.tools?.[index] ?? {})
      .filter(([key]) => !Object.hasOwn(tool, key))
      .map(([key, value]) => ({ path: ["tools", index], key, value, label: `${key} of ${tool.name}` })),
  );
  return [...facts, ...added];
}

function settingAdditions(own: Config, draft: Draft): Addition[] {
  return Object.entries(draft.config).flatMap(([key, value]): Addition[] => {
    const given: unknown = Reflect.get(own, key);
    if (key === "tools" || value === undefined) return [];
    if (given === undefined) return [{ path: [], key, value, lines: [settingLine(key, draft)], label: key }];
    if (key === "secrets")
      return (value as Secrets)
        .slice(own.secrets?.length)
        .map((secret) => ({ path: [key], value: secret, label: `secret ${nameOf(secret)}` }));
    if (key !== "env" && key !== "context") return [];
    return Object.entries(value as object)
      .filter(([name]) => !Object.hasOwn(given as object, name))
      .map(([name, each]) => ({ path: [key], key: name, value: each, label: `${key}.${name}` }));
  });
}

/** Whether the new text says what the old one did, and this one thing more. An anchor could carry it elsewhere too. */
function addsOnly(before: string, after: string, { path, key, value }: Insertion): boolean {
  const [expected, found] = [dataOf(before), dataOf(after)];
  const at = (data: unknown): unknown => path.reduce((inner, step) => Reflect.get(Object(inner), step), data);
  const added = JSON.parse(JSON.stringify(value));
  const [list, newList] = [at(expected), at(found)];
  if (key !== undefined) Reflect.set(Object(list), key, added);
  else if (Array.isArray(list) && Array.isArray(newList))
    list.splice(
      newList.findIndex((item) => isDeepStrictEqual(item, added)),
      0,
      added,
    );
  return found !== undefined && isDeepStrictEqual(expected, found);
}

/** `draft.config` comes from `overlaidWith(own)`, and `own` is what `text` says. */
export function finishText(text: string, own: Config, draft: Draft, file: string): { text: string; added: string[] } {
  const additions = [...settingAdditions(own, draft), ...toolAdditions(own, draft)];
  const finished = additions.reduce((before, addition) => {
    const after = insertInto(before, addition);
    if (after !== undefined && addsOnly(before, after, addition)) return after;
    const message = `lacks ${addition.label}, which cannot be added without changing something else, so the file is left alone. Write out the anchor or alias at "${addition.path[0] ?? "the top"}", and run init again.`;
    throw inputError(file, message);
  }, text);
  return { text: finished, added: additions.map(({ label }) => label) };
}
