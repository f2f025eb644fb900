import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Config, InputError, inputError, type Path } from "@trust-boundary/contract";
import { isObject, mergeEntries, originIn, renameRepeats, writtenKey } from "@trust-boundary/evaluator";
import { type Document, isMap, isScalar } from "yaml";
import { checkConfig } from "./check-config.ts";
import { normaliseSensitivity } from "./check-shared.ts";
import { parseYaml } from "./parse-yaml.ts";
import { byLine, field, issuesToProblems, items, type ParsedValue, readText } from "./parsed.ts";

export const CONFIG_FILE = "trust-boundary.yaml";

export interface LoadedConfig {
  config: Config;
  /** The absolute folder that the config's paths are relative to. */
  dir: string;
  /** The path that is shown to the user. It is absent when there is no config file. */
  file?: string;
  /** The line of the key or item at `path`, or of the nearest one above it that exists. */
  lineOf(path: Path): number | undefined;
}

/** A variable is text in the end, so `VERSION: 1.10` and `PIN: 007` keep their spelling. */
function keepEnvSpelling(document: Document): void {
  const variables = (isMap(document.contents) ? document.contents.items : []).flatMap(({ key, value }) =>
    isScalar(key) && writtenKey(String(key.value)) === "env" && isMap(value) ? value.items : [],
  );
  for (const { value } of variables) {
    if (isScalar(value) && typeof value.value === "number" && String(value.value) !== value.source) {
      value.value = value.source;
    }
  }
}

function prepare(document: Document): void {
  renameRepeats(document);
  keepEnvSpelling(document);
}

function withRepeatsMerged(parsed: ParsedValue): ParsedValue {
  if (!isObject(parsed.value)) return parsed;
  const entries = Object.entries(parsed.value);
  return { value: mergeEntries(entries), lineOf: (path) => parsed.lineOf(originIn(entries, path)) };
}

function withoutFile(dir: string): LoadedConfig {
  // Ignoring a `.yml` file would judge the agent by a policy that the user did not write.
  const nearMiss = CONFIG_FILE.replace(".yaml", ".yml");
  if (existsSync(resolve(dir, nearMiss))) {
    throw inputError(nearMiss, `rename it to ${CONFIG_FILE}, or pass --config ${nearMiss}.`);
  }
  return { config: {}, dir, lineOf: () => undefined };
}

/** Reads and checks a config's text. `file` is its name in messages, and `dir` its absolute folder. */
export function parseConfig(text: string, file: string, dir: string): LoadedConfig {
  const { values, problems } = parseYaml(text, file, prepare);
  const [parsed, second] = values.map(withRepeatsMerged);
  if (second) {
    problems.push({ file, line: second.lineOf([]), message: "a config is one YAML document. Remove the --- above." });
  }
  if (parsed) {
    for (const tool of items(field(parsed.value, "tools"))) normaliseSensitivity(tool);
    problems.push(...issuesToProblems(checkConfig(parsed), parsed, file));
  }
  if (problems.length > 0) throw new InputError(byLine(problems));
  return { config: (parsed?.value ?? {}) as Config, dir, file, lineOf: (at) => parsed?.lineOf(at) };
}

/** A named file must exist. With no name, it is trust-boundary.yaml in `cwd`, or an empty config if that is absent. */
export async function loadConfig(named: string | undefined, cwd: string): Promise<LoadedConfig> {
  const file = named ?? CONFIG_FILE;
  const path = resolve(cwd, file);
  if (named === undefined && !existsSync(path)) return withoutFile(dirname(path));
  return parseConfig(await readText(path, file), file, dirname(path));
}
