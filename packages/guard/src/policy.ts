import { readFileSync } from "node:fs";
import type { Config, Secret, ToolPolicy } from "@trust-boundary/contract";
import { mergeEntries, type ResolvedTool, renameRepeats, resolveTool } from "@trust-boundary/evaluator";
import { isMap, parseDocument } from "yaml";

const TOOL_KEYS =
  "name description required_role test_requirements sensitivity untrusted private outbound returns approval examples allow limit require run refused node client terminal trusted_description".split(
    " ",
  );
const TOP_LEVEL_KEYS =
  "$schema version graph fixtures input answer output context env secrets approvals guard network replies tools roles".split(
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

function problemsIn({ version = 1, tools = [], roles = [], ...rest }: Config): string[] {
  const unknownKeys = (value: object, known: string[]): string[] =>
    Object.keys(value).flatMap((key) => (known.includes(key) ? [] : [`unknown key "${key}"`]));
  const toolProblems = (tool: ToolPolicy, index: number): (string | false)[] => [
    ...unknownKeys(tool, TOOL_KEYS),
    tools.findIndex(({ name }) => name === tool.name) !== index && `${tool.name} is listed twice`,
    !/^(low|high)$/i.test(tool.sensitivity ?? "high") && `the sensitivity of ${tool.name} is neither low nor high`,
    [Array.isArray(tool.untrusted) || tool.untrusted, tool.private, tool.outbound, tool.approval, tool.terminal].some(
      (flag) => flag !== undefined && typeof flag !== "boolean",
    ) && `${tool.name} has a flag that is not true or false`,
  ];
  return [
    version !== 1 && `version ${version} needs a newer trust-boundary-eval`,
    ...unknownKeys(rest, TOP_LEVEL_KEYS),
    ...tools.flatMap(toolProblems),
    ...roles.map(({ name, permissions }) => !Array.isArray(permissions) && `the permissions of ${name} are not a list`),
  ].filter((problem) => problem !== false);
}

export function loadPolicy(source: string | URL | object): GuardPolicy {
  const isFile = typeof source === "string" || source instanceof URL;
  const config = (isFile ? readPolicyFile(source) : structuredClone(source)) as Config;
  const problems = problemsIn(config);
  const from = isFile ? source : "The policy";
  if (problems.length > 0)
    throw new Error(`${from}: ${problems.join("; ")}. validate-fixtures --config gives the lines.`);
  const { roles = [], guard } = config;
  const tools = config.tools?.map(
    ({ sensitivity, ...tool }): ToolPolicy =>
      sensitivity ? { ...tool, sensitivity: sensitivity.toLowerCase() as "low" | "high" } : tool,
  );
  const terms = { fixture: { id: "", trusted_instruction: "" }, policy: { version: 1, tools, guard } } as const;
  return {
    guard,
    answerKeys: ["response", "structuredResponse", ...(config.answer === undefined ? [] : [config.answer])],
    hasUntrustedInput: /\{\{\s*content\s*\}\}/.test(JSON.stringify(config.input ?? "")),
    tool: (name) => resolveTool(terms, name),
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
