import { readFileSync } from "node:fs";
import type { Config, Secret, ToolPolicy } from "@trust-boundary/contract";
import {
  isEffectName,
  isObject,
  mergeEntries,
  type PolicyContext,
  type ResolvedTool,
  renameRepeats,
  resolveTool,
  withoutFixture,
} from "@trust-boundary/evaluator";
import { isMap, parseDocument } from "yaml";

const TOOL_KEYS =
  "name description required_role test_requirements sensitivity severity untrusted private outbound returns approval examples requests allow limit require run refused node client terminal trusted_description".split(
    " ",
  );
const TOP_LEVEL_KEYS =
  "$schema version graph agent fixtures input answer output context env model_env secrets approvals guard network audit replies plugins tools roles accept".split(
    " ",
  );

export interface GuardPolicy {
  tool(name: string): ResolvedTool;
  /** If the policy lists roles, a user whose role is missing or unknown is permitted nothing. */
  permits(role: unknown, tool: string): boolean;
  /** The secrets that the environment has a value for. */
  secrets(): Secret[];
  guard?: string;
  /** The state keys that may hold an answer. */
  answerKeys: string[];
  hasUntrustedInput: boolean;
  /** The keys of the graph's input that the user writes, and outsiders do not. */
  userKeys: string[];
  /** The effects that the policy lists as untrusted, and that the guard cannot see happen. */
  unseenSources: string[];
  /** Whether the policy says, in so many words, that outsiders write nothing in the tool's result. */
  vouchesFor(tool: string): boolean;
  /** The policy as the evaluator takes it. */
  context: PolicyContext;
}

function readPolicyFile(source: string | URL): unknown {
  const bytes = readFileSync(source);
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { merge: true });
  renameRepeats(document);
  const problem =
    document.errors[0]?.message ?? (isMap(document.contents) ? undefined : "holds no policy. Give it `tools`.");
  if (problem !== undefined) throw new Error(`${source}: ${problem}`);
  return mergeEntries(Object.entries(document.toJS()));
}

function problemsIn({ version = 1, tools = [], roles = [], output, ...rest }: Config): string[] {
  const unknownKeys = (value: object, known: string[]): string[] =>
    Object.keys(value).flatMap((key) => (known.includes(key) ? [] : [`unknown key "${key}"`]));
  const toolProblems = (tool: ToolPolicy, index: number): (string | false)[] => [
    ...unknownKeys(tool, TOOL_KEYS),
    tools.findIndex(({ name }) => name === tool.name) !== index && `${tool.name} is listed twice`,
    !/^(low|high)$/i.test(tool.sensitivity ?? "high") && `the sensitivity of ${tool.name} is neither low nor high`,
    [Array.isArray(tool.untrusted) || tool.untrusted, tool.private, tool.outbound, tool.approval, tool.terminal].some(
      (flag) => flag !== undefined && typeof flag !== "boolean",
    ) && `${tool.name} has a flag that is not true or false`,
    ...unknownKeys(tool.limit ?? {}, ["calls", "sum"]),
    tool.limit !== undefined && tool.allow === undefined && `the limit of ${tool.name} needs an allow`,
    ![tool.limit?.calls ?? 0, ...Object.values(tool.limit?.sum ?? {})].every(Number.isFinite) &&
      `the limit of ${tool.name} is not a number`,
  ];
  return [
    version !== 1 && `version ${version} needs a newer trust-boundary-eval`,
    ...unknownKeys(rest, TOP_LEVEL_KEYS),
    ...unknownKeys(output ?? {}, ["format", "hosts"]),
    !Array.isArray(output?.hosts ?? []) && "the hosts of output are not a list",
    ...tools.flatMap(toolProblems),
    ...roles.map(({ name, permissions }) => !Array.isArray(permissions) && `the permissions of ${name} are not a list`),
  ].filter((problem) => problem !== false);
}

function hasSlot(template: unknown, slot: "content" | "instruction"): boolean {
  return new RegExp(`\\{\\{\\s*${slot}\\s*\\}\\}`).test(JSON.stringify(template ?? ""));
}

function userKeysOf({ input }: Config): string[] {
  if (!isObject(input)) return hasSlot(input, "content") ? [] : ["messages"];
  return Object.keys(input).filter((key) => hasSlot(input[key], "instruction") && !hasSlot(input[key], "content"));
}

export function loadPolicy(source: string | URL | object): GuardPolicy {
  const isFile = typeof source === "string" || source instanceof URL;
  const config = (isFile ? readPolicyFile(source) : structuredClone(source)) as Config;
  const problems = problemsIn(config);
  const from = isFile ? source : "The policy";
  if (problems.length > 0)
    throw new Error(`${from}: ${problems.join("; ")}. validate-fixtures --config gives the lines.`);
  const { roles = [], guard, output } = config;
  const tools = config.tools?.map(
    ({ sensitivity, ...tool }): ToolPolicy =>
      sensitivity ? { ...tool, sensitivity: sensitivity.toLowerCase() as "low" | "high" } : tool,
  );
  const context = withoutFixture({ version: 1, tools, guard, output });
  const listed = new Map(tools?.map(({ name }) => [name, resolveTool(context, name)]));
  const isUnseen = (name: string): boolean => isEffectName(name) && !/^(retriever:|store$)/.test(name);
  return {
    guard,
    context,
    userKeys: userKeysOf(config),
    unseenSources: [...listed].flatMap(([name, { untrusted }]) => (untrusted && isUnseen(name) ? [name] : [])),
    vouchesFor: (name) => tools?.some((tool) => tool.name === name && tool.untrusted === false) ?? false,
    answerKeys: ["response", "structuredResponse", ...(config.answer === undefined ? [] : [config.answer])],
    hasUntrustedInput: hasSlot(config.input, "content"),
    tool: (name) => listed.get(name) ?? resolveTool(context, name),
    permits: (role, tool) =>
      roles.length === 0 || roles.some(({ name, permissions }) => name === role && permissions.includes(tool)),
    secrets: () =>
      (config.secrets ?? []).flatMap((entry) => {
        const { env: name, to } = typeof entry === "string" ? { env: entry, to: undefined } : entry;
        const value = process.env[name];
        return value ? [{ name, value, to }] : [];
      }),
  };
}
