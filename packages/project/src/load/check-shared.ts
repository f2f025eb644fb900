// The checks that configs and fixtures share: the format version, tool settings, and unsafe keys.
import type { Issue, Path } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { checkMatcher, isTypedOperator } from "./check-matchers.ts";
import { descendants, field } from "./parsed.ts";

const FORMAT_VERSION = 1;

/** A newer format may have keys that are unknown here, so this is then the only issue worth reporting. */
export function checkVersion(value: unknown): Issue | undefined {
  const version = field(value, "version");
  if (typeof version !== "number" || version <= FORMAT_VERSION) return undefined;
  const message = `format ${version} is newer than this release, which reads ${FORMAT_VERSION}.`;
  return { path: ["version"], message: `${message} Upgrade: npm install --save-dev trust-boundary-eval@latest` };
}

function hasProtoKey(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.hasOwn(value, "__proto__") || Object.values(value).some(hasProtoKey);
}

export function checkKeys(value: unknown): Issue[] {
  if (!hasProtoKey(value)) return [];
  return descendants(value)
    .filter(([path]) => path.at(-1) === "__proto__")
    .map(([path]) => ({ path, message: "this key is not allowed, as JavaScript gives it a meaning. Rename it." }));
}

/** Reads `High` as `high`, in place. Any other spelling is left for the schema to refuse. */
export function normaliseSensitivity(tool: unknown): void {
  if (!isObject(tool) || typeof tool.sensitivity !== "string") return;
  const word = tool.sensitivity.trim().toLowerCase();
  if (word === "low" || word === "high") tool.sensitivity = word;
}

export function checkToolMatchers(tool: unknown, path: Path): Issue[] {
  const onResult = descendants(field(tool, "refused"), [...path, "refused"])
    .filter(([at]) => isTypedOperator(at.at(-1)))
    .map(([at]) => ({ path: at, message: "is for a call's arguments. Match a result with $contains or $regex." }));
  const onWhole = Object.keys(Object(field(tool, "require")))
    .filter((key) => key.startsWith("$"))
    .map((key) => ({
      path: [...path, "require", key],
      message: `needs the name of an argument above it, as in { tenant: { ${key}: ... } }.`,
    }));
  const inMatchers = ["allow", "require", "refused"].flatMap((key) => checkMatcher(field(tool, key), [...path, key]));
  return [...inMatchers, ...onResult, ...onWhole];
}

/** Finds a `limit` that would do nothing. `inherited` is as for `checkRefused`. */
export function checkLimit(tool: unknown, path: Path, inherited?: unknown): Issue[] {
  const setting = (key: string): unknown => field(tool, key) ?? field(inherited, key);
  const isUsed = setting("allow") !== undefined && (setting("sensitivity") !== "low" || setting("outbound") === true);
  if (field(tool, "limit") === undefined || isUsed) return [];
  const message =
    'caps what "allow" covers, on a high or outbound tool. Make the tool high and add "allow", or remove it.';
  return [{ path: [...path, "limit"], message }];
}

/** `inherited` is the config's entry, when `tool` is a fixture's and is laid over it. */
export function checkRefused(tool: unknown, path: Path, inherited?: unknown): Issue[] {
  const setting = (key: string): unknown => field(tool, key) ?? field(inherited, key);
  if (field(tool, "refused") === undefined || setting("run") === "real" || setting("node") !== undefined) return [];
  return [
    { path: [...path, "refused"], message: 'a stand-in never refuses. Add "run: real" or "node", or remove it.' },
  ];
}
