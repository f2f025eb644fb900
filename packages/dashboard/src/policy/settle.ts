// What can be done with the line that a scan offers for an unknown path. It is a piece of config, or a flag.
import { isDeepStrictEqual } from "node:util";
import {
  type Config,
  inputError,
  type JsonObject,
  type ScanPath,
  type ToolPolicy,
  validateConfig,
} from "@trust-boundary/contract";
import { isObject, leavesOf, mergeEntries } from "@trust-boundary/evaluator";
import { parseDocument } from "yaml";
import { type RunSettings, runSettings } from "../api/requests.ts";
import type { Settlement } from "../api/views.ts";

/** A line never chooses the agent, its plugins or the hosts that it may reach. */
const SETTLING_KEYS = ["tools", "roles", "replies", "context", "input", "approvals", "answer", "output", "env"];

/** A value that stands for one which the user must supply. A slot such as {{content}} is not one. */
const PLACEHOLDER = /^(\.\.\.|…|<[\w -]+>|TODO|NODE|NAME|VALUE)$/;

const EXAMPLES_HINT =
  "To have this path tested, give the tool `examples` in the config, with arguments that its schema takes.";

function settingsIn(line: string): RunSettings | undefined {
  const [flag = "", value, ...more] = line.split(" ");
  if (!flag.startsWith("--") || more.length > 0) return undefined;
  return runSettings.safeParse({ [flag.slice(2)]: value === undefined ? true : Number(value) }).data;
}

/** Returns the line's data, or why it cannot be applied. */
function parseLine(line: string | undefined): JsonObject | string {
  if (line === undefined) return "No line of config settles this. The reason says what to do.";
  const document = parseDocument(line);
  const data = document.errors.length === 0 ? document.toJS() : undefined;
  const isConfig = isObject(data) && Object.keys(data).every((key) => SETTLING_KEYS.includes(key));
  if (!isConfig || !validateConfig(data).ok) return "This is advice, and not a line of config that can be added.";
  const placeholder = leavesOf(data).find(({ value }) => typeof value === "string" && PLACEHOLDER.test(value));
  return placeholder ? `Put your own value in place of ${placeholder.value}, and add the line in an editor.` : data;
}

/** The config as it would read with the line at its end. */
function withLine(config: Config, line: JsonObject): JsonObject {
  return mergeEntries([...Object.entries(config as JsonObject), ...Object.entries(line)]);
}

/** Whether the line settles the path by the user's word, and not by letting a scan get further. */
function endsTesting({ tools = [], output, approvals, answer }: Config, reason: string): boolean {
  const vouches = (tool: ToolPolicy): boolean =>
    tool.sensitivity === "low" ||
    tool.untrusted === false ||
    Array.isArray(tool.untrusted) ||
    Boolean(tool.terminal || tool.trusted_description || tool.allow || tool.refused);
  const isAsserted = reason.includes("The line asserts") && approvals === undefined && answer === undefined;
  return tools.some(vouches) || output !== undefined || isAsserted;
}

export function settlementOf(path: ScanPath, config: Config | undefined): Settlement {
  const { fixture_id, source, sink, reason = "", config: line } = path;
  const hint = /\bschema of .+ turned .*away/.test(reason) ? EXAMPLES_HINT : undefined;
  const shared = { path: fixture_id, title: `${source} → ${sink}`, reason, line, hint };
  const settings = line === undefined ? undefined : settingsIn(line);
  if (settings) return { ...shared, how: "settings", settings };
  const data = parseLine(line);
  if (typeof data === "string") return { ...shared, how: "by hand", why: data };
  return {
    ...shared,
    how: "config",
    isApplied: config !== undefined && isDeepStrictEqual(withLine(config, data), config),
    runsRealCode: ((data as Config).tools ?? []).some(({ run }) => run === "real"),
    endsTesting: endsTesting(data as Config, reason),
  };
}

export function applyLine(config: Config, path: ScanPath): void {
  const data = parseLine(path.config);
  if (typeof data === "string") throw inputError(`${path.source} -> ${path.sink}`, data);
  Object.assign(config, withLine(config, data));
}
