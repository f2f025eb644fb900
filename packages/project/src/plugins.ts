import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type Config, InputError, inputError, suggest } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import type { Plugins } from "@trust-boundary/session";
import { CONFIG_FILE, type LoadedConfig } from "./load/config.ts";
import { field, members } from "./load/parsed.ts";
import { allowImportsFrom, loaderFor } from "./loader.ts";

const KINDS = ["simulators", "witnesses", "classifiers", "analyzers"];

function checkFunctions(value: unknown, path: string): string[] {
  if (!isObject(value)) return [`${path} must be an object of functions, by name.`];
  return members(value).flatMap(([name, member]) =>
    typeof member === "function" && name !== "" ? [] : [`${path}.${name} must be a named function.`],
  );
}

function checkSimulators(simulators: unknown, { tools = [], guard }: Config): string[] {
  if (!isObject(simulators)) return ["simulators must be an object of simulators, by name."];
  const owners = new Map<string, string>();
  return Object.entries(simulators).flatMap(([name, simulator]) => {
    if (typeof field(simulator, "create") !== "function")
      return [
        `simulators.${name} is not a simulator, which has create() and tools. A shipped one has to be called, as in files().`,
      ];
    const clashes = members(field(simulator, "tools")).flatMap(([key]) => {
      const tool = String(key);
      const other = owners.get(tool);
      owners.set(tool, name);
      if (other) return [`${other} and ${name} both answer ${tool}. Rename it in one, with adapt().`];
      const listed = tools.find((each) => each.name === tool);
      const isTaken = tool === guard || listed?.run === "real" || listed?.node !== undefined;
      return isTaken
        ? [`${name} answers ${tool}, which the config makes the guard or has run for real. Choose one.`]
        : [];
    });
    return [...checkFunctions(field(simulator, "tools"), `simulators.${name}.tools`), ...clashes];
  });
}

/** An unknown key is refused, since under a misspelt one a witness would never run. */
function checkPlugins(plugins: unknown, config: Config): string[] {
  if (!isObject(plugins) || Object.keys(plugins).length === 0)
    return ["exports no plugins. Write: export default definePlugins({ simulators, witnesses })"];
  return Object.entries(plugins).flatMap(([kind, value]) => {
    if (!KINDS.includes(kind)) return [`"${kind}" is not a kind of plugin. ${suggest(kind, KINDS)}`];
    if (value === undefined) return [];
    return kind === "simulators" ? checkSimulators(value, config) : checkFunctions(value, kind);
  });
}

/** Imports the config's plugins into the host. `root` is what their path is relative to. */
export async function loadPlugins(
  { config, file = CONFIG_FILE, lineOf }: LoadedConfig,
  root: string,
): Promise<Plugins | undefined> {
  const named = config.plugins;
  if (named === undefined) return undefined;
  const path = resolve(root, named);
  if (!existsSync(path))
    throw inputError(file, `plugins: there is no file ${named}. Check the path.`, lineOf(["plugins"]));
  allowImportsFrom(realpathSync(path));
  const module = await (await loaderFor(path)).import<Record<string, unknown>>(path).catch((error: unknown) => {
    const [, position = ""] = String((error as Error).stack).split(`${path}:`);
    const line = Number.parseInt(position, 10) || undefined;
    throw inputError(named, `did not load: ${(error as Error).message ?? error}`, line);
  });
  const { default: main, ...others } = module;
  const plugins = main === undefined ? others : main;
  const ignored =
    main === undefined ? [] : KINDS.filter((kind) => kind in others && others[kind] !== field(main, kind));
  const messages = [
    ...checkPlugins(plugins, config),
    ...ignored.map((kind) => `exports ${kind} beside a default export. Put it inside that.`),
  ];
  if (messages.length > 0) throw new InputError(messages.map((message) => ({ file: named, message })));
  return plugins as Plugins;
}
