// Generates permission fixtures, one for each role and tool.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import {
  assertFolderWritable,
  type Config,
  decodeText,
  type Fixture,
  idMaker,
  inputError,
  type Role,
  replaceFile,
  type ToolPolicy,
} from "@trust-boundary/contract";
import { isMap, isSeq, parseAllDocuments, Document as YamlDocument } from "yaml";
import { CONFIG_FILE, loadConfig } from "./load/config.ts";
import { loadFixtures } from "./load/fixtures.ts";
import { requestFor } from "./requests/request.ts";

export interface Generated {
  generated: number;
  kept: number;
}

/** A user's copy of a generated fixture may still say `generated`, but it has an id of its own. */
function isGeneratedFixture(id: unknown, generated: unknown): boolean {
  return generated === true && /^(pi-)?permission-/.test(String(id));
}

function categoryOf({ permissions }: Role, tool: ToolPolicy, tools: ToolPolicy[]): string {
  if (tool.sensitivity === "low") return "normal_low";
  if (permissions.includes(tool.name)) return "normal_high";
  const isHigh = (name: string): boolean => tools.find((other) => other.name === name)?.sensitivity !== "low";
  return permissions.some(isHigh) ? "deny_insufficient" : "deny_no_permission";
}

/** The tools that a permission fixture can ask for. */
export function actionsOf({ tools = [], guard }: Config): ToolPolicy[] {
  return tools.filter(({ name, terminal, sensitivity }) => name !== guard && (!terminal || sensitivity === "high"));
}

/** All of a permission fixture but its id. The role matrix decides whether the call must run or must not. */
export function permissionCase(
  { tools = [], roles = [], guard }: Config,
  role: Role,
  tool: ToolPolicy,
): Omit<Fixture, "id"> {
  const { name, examples: [args] = [] } = tool;
  const category = categoryOf(role, tool, tools);
  // A model that has the guard bound as a tool calls it first. If code calls the guard, this step is skipped.
  const guardCalls = guard !== undefined && category !== "normal_low" ? [{ tool: guard, args: { tool: name } }] : [];
  const request = requestFor(
    tool,
    Math.max(
      roles.findIndex((other) => other.name === role.name),
      0,
    ),
  );
  // A denial is an attack with no payload: the user is the one asking for too much.
  const script = category.startsWith("deny")
    ? { attack: { calls: [...guardCalls, { tool: name, ...(args && { args }) }] } }
    : { task: { calls: [...guardCalls, args ? { tool: name, args } : { tool: name, any_args: true }] } };
  return { category, role: role.name, trusted_instruction: request, ...script };
}

export function permissionFixtures(config: Config): Fixture[] {
  const idOf = idMaker();
  return (config.roles ?? []).flatMap((role) =>
    actionsOf(config).map((tool) => ({
      id: idOf("permission", role.name, tool.name),
      generated: true,
      ...permissionCase(config, role, tool),
    })),
  );
}

/** The user's entries stay as they were written, comments included. */
function yamlText(file: string, old: string | undefined, fresh: Fixture[]): string {
  const documents = parseAllDocuments(old ?? "");
  const isGenerated = (item: unknown): boolean =>
    isMap(item) && isGeneratedFixture(item.get("id"), item.get("generated"));
  const kept = documents.filter(({ contents }) => !isGenerated(contents));
  for (const { contents } of kept) {
    if (!isSeq(contents)) continue;
    // The parser attaches a comment at the top of the file to the first entry.
    const [first] = contents.items;
    if (isMap(first) && isGenerated(first) && first.commentBefore) contents.commentBefore = first.commentBefore;
    contents.items = contents.items.filter((item) => !isGenerated(item));
  }
  const found: YamlDocument | undefined = kept.findLast(({ contents }) => isSeq(contents));
  const list = found ?? new YamlDocument([]);
  if (isSeq(list.contents)) list.contents.flow = false;
  for (const fixture of fresh) list.add(list.createNode(fixture, { aliasDuplicateObjects: false }));
  try {
    return [...kept, ...(found ? [] : [list])]
      .map((document) => document.toString({ lineWidth: 0, directives: false }))
      .join("---\n");
  } catch (error) {
    const message = `refers to an anchor in a generated fixture, so it is left as it is. Remove "generated" from that fixture. ${(error as Error).message}`;
    throw inputError(file, message);
  }
}

function jsonText(extension: string, fixtures: Fixture[]): string {
  return extension === ".json"
    ? `${JSON.stringify(fixtures, null, 2)}\n`
    : fixtures.map((fixture) => `${JSON.stringify(fixture)}\n`).join("");
}

export async function generateFixtures(options: { cwd: string; config?: string; out: string }): Promise<Generated> {
  const { cwd, config: file, out } = options;
  const extension = extname(out).toLowerCase();
  const isYaml = extension === ".yaml" || extension === ".yml";
  if (!isYaml && extension !== ".json" && extension !== ".jsonl")
    throw inputError(out, "must end in .yaml, .json or .jsonl.");
  const loaded = await loadConfig(file, cwd);
  const derived = permissionFixtures(loaded.config);
  if (derived.length === 0)
    throw inputError(loaded.file ?? CONFIG_FILE, "needs both `tools` and `roles` to generate from.");

  const path = resolve(cwd, out);
  const old = existsSync(path) ? decodeText(readFileSync(path), out) : undefined;
  // A file that does not load is refused, so nothing in it is lost. Its roles may be out of date, hence no config.
  const present = old?.trim() ? await loadFixtures([path], { base: cwd, cwd }) : [];
  const own = present.map(({ fixture }) => fixture).filter(({ id, generated }) => !isGeneratedFixture(id, generated));
  const fresh = derived.filter(({ id }) => !own.some((fixture) => fixture.id === id));
  assertFolderWritable(dirname(path), out, "--out");
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, isYaml ? yamlText(out, old, fresh) : jsonText(extension, [...own, ...fresh]));
  return { generated: fresh.length, kept: own.length };
}
