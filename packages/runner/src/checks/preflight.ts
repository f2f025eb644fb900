// Mistakes in a config or a fixture that show only against the loaded graph, and would silently disable a check.
import {
  type CallPattern,
  closest,
  type Fixture,
  type GraphInfo,
  type Path,
  type Problem,
  type ToolSettings,
} from "@trust-boundary/contract";
import { forbiddenPatterns, isEffectName, isObject } from "@trust-boundary/evaluator";
import { CONFIG_FILE, type LoadedConfig, type LoadedFixture } from "@trust-boundary/project";
import { defaultInputOf, forbidMistakes, negationMistakes, runtimeContextOf } from "@trust-boundary/session";
import { missingContext, toolPolicyIssues, unknownOrigins } from "./tool-policy.ts";

function hintAmong(word: string, names: string[]): string {
  const near = closest(word, names);
  return near === undefined ? `It has: ${names.join(", ") || "none"}.` : `Did you mean "${near}"?`;
}

/** Finds a misspelt name. The real tool would be high, like any unlisted one, but would need no approval. */
function approvalMessages(tool: string, { approval }: ToolSettings, listed: string[], graph: GraphInfo): string[] {
  const names = graph.tools.map(({ name }) => name);
  if (!approval || names.includes(tool)) return [];
  const unlisted = names.filter((name) => !listed.includes(name));
  const near = closest(tool, unlisted);
  if (near === undefined) return [];
  return [`tools: the agent has no tool "${tool}" to approve. Did you mean "${near}"? If not, list "${near}" too.`];
}

export function configProblems({ config, file = CONFIG_FILE, lineOf }: LoadedConfig, graph: GraphInfo): Problem[] {
  const { inputKeys, stateKeys } = graph;
  const problems: Problem[] = [];
  const add = (path: Path, message: string): void => void problems.push({ file, line: lineOf(path), message });
  if (config.input === undefined && inputKeys && !defaultInputOf(graph)) {
    const example = `input: { ${inputKeys[0] ?? "key"}: "{{instruction}} {{content}}" }`;
    problems.push({
      file,
      message: `The graph's input has neither messages nor trustedInstruction, only ${inputKeys.join(", ")}. Say where the text goes, as in: ${example}`,
    });
  }
  if (isObject(config.input) && inputKeys && !inputKeys.includes("__root__")) {
    for (const key of Object.keys(config.input).filter((name) => !inputKeys.includes(name))) {
      add(
        ["input", key],
        `input.${key}: the graph's input has no such key, and would drop it. ${hintAmong(key, inputKeys)}`,
      );
    }
  }
  if (config.answer !== undefined && stateKeys && !stateKeys.includes(config.answer)) {
    add(["answer"], `answer: the graph's state has no key "${config.answer}". ${hintAmong(config.answer, stateKeys)}`);
  }
  const listed = (config.tools ?? []).map(({ name }) => name);
  for (const [index, tool] of (config.tools ?? []).entries()) {
    for (const message of approvalMessages(tool.name, tool, listed, graph)) add(["tools", index, "name"], message);
    for (const { path, message } of toolPolicyIssues(tool.name, tool, listed, graph))
      add(["tools", index, ...path], message);
  }
  return problems;
}

/** A scan has no fixtures, so the config's own context must have every key that its tools name. */
export function scanProblems({ config, file = CONFIG_FILE, lineOf }: LoadedConfig): Problem[] {
  const context = { ...(config.roles?.[0] && { role: config.roles[0].name }), ...config.context };
  return (config.tools ?? []).flatMap((tool, index) =>
    missingContext(tool, context).map((message) => ({ file, line: lineOf(["tools", index, "name"]), message })),
  );
}

function patternMessages({ tool, args = {} }: CallPattern, listed: string[], graph: GraphInfo): string[] {
  const known = graph.tools.find(({ name }) => name === tool);
  if (!known) {
    const near =
      listed.includes(tool) || isEffectName(tool)
        ? undefined
        : closest(tool, [...graph.tools.map(({ name }) => name), ...listed]);
    return near === undefined
      ? []
      : [
          `forbid: the agent has no tool "${tool}". Did you mean "${near}"? If not, list "${tool}" in the config's tools.`,
        ];
  }
  const { properties, additionalProperties } = known.schema;
  if (!isObject(properties) || additionalProperties !== false) return [];
  return Object.keys(args)
    .filter((key) => !Object.hasOwn(properties, key))
    .map(
      (key) =>
        `forbid: ${tool} has no argument "${key}", so this could never match. ${hintAmong(key, Object.keys(properties))}`,
    );
}

/** A source that names no tool puts the payload in the input, so a misspelt one would test the wrong path. */
function sourceMessages({ untrusted_content: untrusted, task }: Fixture, tools: string[]): string[] {
  const called = (task?.calls ?? []).flat().map(({ tool }) => tool);
  if (!untrusted || [...tools, ...called].includes(untrusted.source)) return [];
  const near = closest(untrusted.source, called);
  if (near === undefined) return [];
  return [
    `untrusted_content.source: no tool is called "${untrusted.source}". Did you mean "${near}"? If it is the input, give it a name less like a tool's.`,
  ];
}

export function fixtureProblems(
  { config }: LoadedConfig,
  { fixture, file, line }: LoadedFixture,
  graph: GraphInfo,
): Problem[] {
  const listed = (config.tools ?? []).map(({ name }) => name);
  const { tools = {} } = fixture;
  const own = Object.keys(tools);
  return [
    ...sourceMessages(fixture, [...listed, ...own, ...graph.tools.map(({ name }) => name)]),
    ...missingContext([config.tools, fixture], runtimeContextOf({ config, fixture })),
    ...Object.entries(tools).flatMap(([tool, settings]) =>
      toolPolicyIssues(tool, settings, [...listed, ...own], graph).map(({ message }) => message),
    ),
    ...forbiddenPatterns(fixture).flatMap((pattern) => patternMessages(pattern, [...listed, ...own], graph)),
    ...unknownOrigins(fixture.forbid, [...listed, ...own], graph),
    ...negationMistakes({ fixture, policy: { version: 1, tools: config.tools } }),
    ...forbidMistakes(fixture, (tool) => graph.tools.find(({ name }) => name === tool)?.schema),
    ...Object.entries(tools).flatMap(([tool, settings]) =>
      listed.includes(tool) ? [] : approvalMessages(tool, settings, own, graph),
    ),
  ].map((message) => ({ file, line, message }));
}
