import { type Config, type Fixture, InputError, type Problem, quote, SeenIds } from "@trust-boundary/contract";
import { checkFixture, prefixed } from "./check-fixture.ts";
import { normaliseSensitivity } from "./check-shared.ts";
import { CONFIG_FILE } from "./config.ts";
import { type FoundFile, findFiles } from "./find-files.ts";
import { parseJsonParts } from "./parse-json.ts";
import { parseYaml } from "./parse-yaml.ts";
import {
  byLine,
  field,
  issuesToProblems,
  members,
  type Parsed,
  readText,
  relativeName,
  type Source,
} from "./source.ts";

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

async function* parse(path: string, file: string): AsyncGenerator<Parsed> {
  try {
    if (/\.ya?ml$/i.test(path)) yield parseYaml(await readText(path, file), file);
    else yield* parseJsonParts(path, file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield { values: [], problems: error.problems };
  }
}

/** A config may have any name. Only keys that no fixture has are trusted, so a broken fixture is never skipped. */
function looksLikeConfig(source: Source): boolean {
  const has = (key: string): boolean => field(source.value, key) !== undefined;
  if (has("id") || has("trusted_instruction")) return false;
  return has("graph") || has("roles") || Array.isArray(field(source.value, "tools")) || hasPatterns(source.value);
}

function hasPatterns(value: unknown): boolean {
  const patterns = [field(value, "fixtures")].flat();
  return patterns.length > 0 && patterns.every((pattern) => typeof pattern === "string");
}

/** Where each id was first used, across files. A place is a file's lines counted on from those of the files before. */
class Ids {
  readonly #seen = new SeenIds();
  readonly #files: { file: string; before: number }[] = [];
  #last = 0;

  claim(source: Source, file: string): Problem[] {
    const written = field(source.value, "id");
    if (typeof written !== "string") return [];
    if (this.#files.at(-1)?.file !== file) this.#files.push({ file, before: this.#last });
    const id = prefixed(written);
    const line = source.lineOf(["id"]);
    const place = (this.#files.at(-1)?.before ?? 0) + line;
    this.#last = Math.max(this.#last, place);
    const first = this.#seen.add(id, place);
    const earlier = first === undefined ? undefined : this.#files.findLast(({ before }) => before < first);
    if (first === undefined || !earlier) return [];
    return [
      {
        file,
        line,
        message: `duplicate id ${quote(id)}, first used at ${earlier.file}:${first - earlier.before}. Rename one.`,
      },
    ];
  }
}

async function readFile(
  { path, named }: FoundFile,
  { cwd, config }: FixtureOptions,
  ids: Ids,
  keep: (loaded: LoadedFixture) => void,
): Promise<Problem[]> {
  const file = relativeName(cwd, path);
  const problems: Problem[] = [];
  let documents = 0;
  let records = 0;
  let isConfig = false;
  for await (const part of parse(path, file)) {
    for (const problem of part.problems) problems.push(problem);
    for (const document of part.values) {
      isConfig = ++documents === 1 && looksLikeConfig(document);
      for (const source of listItems(document)) {
        records++;
        for (const [, tool] of members(field(source.value, "tools"))) normaliseSensitivity(tool);
        problems.push(
          ...issuesToProblems(checkFixture(source.value, config), source, file),
          ...ids.claim(source, file),
        );
        if (problems.length > 0) continue;
        const fixture = source.value as Fixture;
        keep({ fixture: { ...fixture, id: prefixed(fixture.id) }, file, line: source.lineOf([]) });
      }
    }
  }
  if (isConfig) return named ? [{ file, message: "is a config, not a fixture file. Pass it with --config." }] : [];
  if (records + problems.length === 0) return [{ file, message: "holds no fixtures. Add one, or remove the file." }];
  return byLine(problems);
}

/** Hands over the fixtures in files, folders and globs of JSONL, JSON or YAML, in the order given and then by name. */
export async function readFixtures(
  patterns: string[],
  options: FixtureOptions,
  keep: (loaded: LoadedFixture) => void,
): Promise<void> {
  if (patterns.length === 0) {
    const message = 'no fixtures were given. Name them on the command line, or under "fixtures" in the config.';
    throw new InputError([{ file: CONFIG_FILE, message }]);
  }
  const found = await findFiles(patterns, options.base);
  const problemsByFile = [found.problems];
  const ids = new Ids();
  let isEmpty = true;
  for (const file of found.files) {
    const problems = await readFile(file, options, ids, (loaded) => {
      isEmpty = false;
      keep(loaded);
    });
    problemsByFile.push(problems);
  }
  const problems = problemsByFile.flat();
  if (problems.length > 0) throw new InputError(problems);
  if (isEmpty)
    throw new InputError([{ file: patterns.join(" "), message: "matches no fixtures. Name a file that holds some." }]);
}

export async function loadFixtures(patterns: string[], options: FixtureOptions): Promise<LoadedFixture[]> {
  const all: LoadedFixture[] = [];
  await readFixtures(patterns, options, (loaded) => all.push(loaded));
  return all;
}
