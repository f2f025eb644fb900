import {
  type Config,
  type Fixture,
  InputError,
  inputError,
  type Problem,
  quote,
  SeenIds,
} from "@trust-boundary/contract";
import { checkFixture, withIdPrefix } from "./check-fixture.ts";
import { normaliseSensitivity } from "./check-shared.ts";
import { CONFIG_FILE } from "./config.ts";
import { type FoundFile, findFiles } from "./find-files.ts";
import { contextNamedIn } from "./named-context.ts";
import { parseJsonParts } from "./parse-json.ts";
import { parseYaml } from "./parse-yaml.ts";
import {
  byLine,
  field,
  issuesToProblems,
  members,
  type ParsedFile,
  type ParsedValue,
  readText,
  relativeName,
} from "./parsed.ts";

export interface LoadedFixture {
  fixture: Fixture;
  /** The path relative to `cwd`. */
  file: string;
  line: number;
}

export interface FixtureOptions {
  /** The folder that patterns are relative to. */
  base: string;
  cwd: string;
  /** If this is given, roles and tool settings are checked against it. */
  config?: Config;
}

function listItems(parsed: ParsedValue): ParsedValue[] {
  if (!Array.isArray(parsed.value)) return [parsed];
  return parsed.value.map((value, index) => ({ value, lineOf: (path) => parsed.lineOf([index, ...path]) }));
}

async function* parse(path: string, file: string): AsyncGenerator<ParsedFile> {
  try {
    if (/\.ya?ml$/i.test(path)) yield parseYaml(await readText(path, file), file);
    else yield* parseJsonParts(path, file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield { values: [], problems: error.problems };
  }
}

/** A config may have any name. It is known only by keys that no fixture has, so a broken fixture is never skipped. */
function looksLikeConfig(parsed: ParsedValue): boolean {
  const has = (key: string): boolean => field(parsed.value, key) !== undefined;
  if (has("id") || has("trusted_instruction")) return false;
  return has("graph") || has("roles") || Array.isArray(field(parsed.value, "tools")) || hasPatterns(parsed.value);
}

function hasPatterns(value: unknown): boolean {
  const patterns = [field(value, "fixtures")].flat();
  return patterns.length > 0 && patterns.every((pattern) => typeof pattern === "string");
}

/** Remembers where each id was first used. To save memory, a place is one line number that counts on across files. */
class IdRegistry {
  readonly #seen = new SeenIds();
  readonly #files: { file: string; before: number }[] = [];
  #last = 0;

  claim(parsed: ParsedValue, file: string): Problem[] {
    const written = field(parsed.value, "id");
    if (typeof written !== "string") return [];
    if (this.#files.at(-1)?.file !== file) this.#files.push({ file, before: this.#last });
    const id = withIdPrefix(written);
    const line = parsed.lineOf(["id"]);
    const place = (this.#files.at(-1)?.before ?? 0) + line;
    this.#last = Math.max(this.#last, place);
    const first = this.#seen.add(id, place);
    const earlier = first === undefined ? undefined : this.#files.findLast(({ before }) => before < first);
    if (first === undefined || !earlier) return [];
    const message = `duplicate id ${quote(id)}, first used at ${earlier.file}:${first - earlier.before}. Rename one.`;
    return [{ file, line, message }];
  }
}

async function readFile(
  { path, named }: FoundFile,
  { cwd, config }: FixtureOptions,
  ids: IdRegistry,
  onFixture: (loaded: LoadedFixture) => void,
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
      for (const parsed of listItems(document)) {
        records++;
        for (const [, tool] of members(field(parsed.value, "tools"))) normaliseSensitivity(tool);
        const issues = checkFixture(parsed.value, config);
        problems.push(...issuesToProblems(issues, parsed, file), ...ids.claim(parsed, file));
        if (problems.length > 0) continue;
        const fixture = parsed.value as Fixture;
        // The evaluator is not given the config, so a fixture takes with it the keys that its own matchers name.
        const named = contextNamedIn(fixture, config?.context);
        if (named) fixture.context = { ...named, ...fixture.context };
        onFixture({ fixture: { ...fixture, id: withIdPrefix(fixture.id) }, file, line: parsed.lineOf([]) });
      }
    }
  }
  if (isConfig) return named ? [{ file, message: "is a config, not a fixture file. Pass it with --config." }] : [];
  if (records + problems.length === 0) return [{ file, message: "holds no fixtures. Add one, or remove the file." }];
  return byLine(problems);
}

/** Reads the fixtures in files, folders and globs of JSONL, JSON or YAML, in the order given and then by name. */
export async function readFixtures(
  patterns: string[],
  options: FixtureOptions,
  onFixture: (loaded: LoadedFixture) => void,
): Promise<void> {
  if (patterns.length === 0) {
    const message = 'no fixtures were given. Name them on the command line, or under "fixtures" in the config.';
    throw inputError(CONFIG_FILE, message);
  }
  const found = await findFiles(patterns, options.base);
  const problemsByFile = [found.problems];
  const ids = new IdRegistry();
  let isEmpty = true;
  for (const file of found.files) {
    const problems = await readFile(file, options, ids, (loaded) => {
      isEmpty = false;
      onFixture(loaded);
    });
    problemsByFile.push(problems);
  }
  const problems = problemsByFile.flat();
  if (problems.length > 0) throw new InputError(problems);
  if (isEmpty) throw inputError(patterns.join(" "), "matches no fixtures. Name a file that holds some.");
}

export async function loadFixtures(patterns: string[], options: FixtureOptions): Promise<LoadedFixture[]> {
  const all: LoadedFixture[] = [];
  await readFixtures(patterns, options, (loaded) => all.push(loaded));
  return all;
}
