import { type Config, type Fixture, InputError, type Problem, quote } from "@trust-boundary/contract";
import { checkFixture, prefixed } from "./check-fixture.ts";
import { normaliseSensitivity } from "./check-shared.ts";
import { CONFIG_FILE } from "./config.ts";
import { findFiles } from "./find-files.ts";
import { parseJson } from "./parse-json.ts";
import { parseYaml } from "./parse-yaml.ts";
import { byLine, field, locate, members, type Parsed, readText, relativeName, type Source } from "./source.ts";

export interface LoadedFixture {
  fixture: Fixture;
  /** Relative to `cwd`. */
  file: string;
  line: number;
}

export interface FixtureOptions {
  /** The folder that patterns are relative to. */
  base: string;
  cwd: string;
  /** Lets roles and tool settings be checked against the config's. */
  config?: Config;
}

function listItems(source: Source): Source[] {
  if (!Array.isArray(source.value)) return [source];
  return source.value.map((value, index) => ({ value, lineOf: (path) => source.lineOf([index, ...path]) }));
}

async function parse(path: string, file: string): Promise<Parsed> {
  try {
    if (!/\.ya?ml$/i.test(path)) return await parseJson(path, file);
    return parseYaml(await readText(path, file), file);
  } catch (error) {
    if (error instanceof InputError) return { sources: [], problems: error.problems };
    throw error;
  }
}

/** A config may have any name. Only keys that no fixture has are trusted, so a broken fixture is never skipped. */
function isConfig([source, second]: Source[]): boolean {
  const has = (key: string): boolean => field(source?.value, key) !== undefined;
  if (second || has("id") || has("trusted_instruction")) return false;
  return has("graph") || has("roles") || Array.isArray(field(source?.value, "tools")) || hasPatterns(source?.value);
}

function hasPatterns(value: unknown): boolean {
  const patterns = [field(value, "fixtures")].flat();
  return patterns.length > 0 && patterns.every((pattern) => typeof pattern === "string");
}

/** `places` holds where each id was first used, across files. */
function claimId(source: Source, file: string, places: Map<string, string>): Problem[] {
  const written = field(source.value, "id");
  if (typeof written !== "string") return [];
  const id = prefixed(written);
  const line = source.lineOf(["id"]);
  const first = places.get(id);
  if (first) return [{ file, line, message: `duplicate id ${quote(id)}, first used at ${first}. Rename one.` }];
  places.set(id, `${file}:${line}`);
  return [];
}

/** Loads files, folders and globs of JSONL, JSON or YAML, in the order given and then by name. */
export async function loadFixtures(
  patterns: string[],
  { base, cwd, config }: FixtureOptions,
): Promise<LoadedFixture[]> {
  if (patterns.length === 0) {
    const message = 'no fixtures were given. Name them on the command line, or under "fixtures" in the config.';
    throw new InputError([{ file: CONFIG_FILE, message }]);
  }
  const found = await findFiles(patterns, base);
  const problemsByFile = [found.problems];
  const loaded: LoadedFixture[] = [];
  const places = new Map<string, string>();
  for (const { path, named } of found.files) {
    const file = relativeName(cwd, path);
    const { sources, problems } = await parse(path, file);
    if (isConfig(sources)) {
      if (named) problemsByFile.push([{ file, message: "is a config, not a fixture file. Pass it with --config." }]);
      continue;
    }
    const records = sources.flatMap(listItems);
    if (records.length + problems.length === 0) {
      problems.push({ file, message: "holds no fixtures. Add one, or remove the file." });
    }
    for (const source of records) {
      for (const [, tool] of members(field(source.value, "tools"))) normaliseSensitivity(tool);
      problems.push(...locate(checkFixture(source.value, config), source, file), ...claimId(source, file, places));
      if (problems.length > 0) continue;
      const fixture = source.value as Fixture;
      loaded.push({ fixture: { ...fixture, id: prefixed(fixture.id) }, file, line: source.lineOf([]) });
    }
    problemsByFile.push(byLine(problems));
  }
  const problems = problemsByFile.flat();
  if (problems.length > 0) throw new InputError(problems);
  if (loaded.length > 0) return loaded;
  throw new InputError([{ file: patterns.join(" "), message: "matches no fixtures. Name a file that holds some." }]);
}
