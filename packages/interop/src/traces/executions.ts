// Finds each execution of a tool once, although several spans, or several copies of one span, may record it.
import type { Json, ToolSettings } from "@trust-boundary/contract";
import { asText, deepEqual, groupBy, isObject } from "@trust-boundary/evaluator";
import { joinBeeAiEvents } from "./beeai.ts";
import { callIdOf, contentOf, kindOf, metadataOf, toolNameOf } from "./conventions.ts";
import { groupDuplicates } from "./duplicates.ts";
import { withOwnArguments } from "./recorded-arguments.ts";
import type { Span } from "./span.ts";
import { type Execution, recordedCall } from "./tool-call.ts";
import { namesOf, type SpanTree } from "./tree.ts";
import { asList, field, parseNested, textIn } from "./values.ts";
import type { ParameterSources } from "./wrapped-arguments.ts";

/** The names of LangChain's and LangGraph's own internal steps, which are never tools. */
const FRAMEWORK_STEP = /^(?:Runnable|Channel(?:Write|Read)|Branch<|__\w+__$|prompt$)|(?:Parser|PromptTemplate)$/;

/** The body of LangChain's ToolMessage, if that is what a value is. */
function toolMessageIn(value: Json | undefined): Json | undefined {
  const body = field(value, "kwargs", "data") ?? value;
  return textIn(body, "tool_call_id") ? body : undefined;
}

function executionOf(span: Span, tool: string): Execution {
  const [output] = contentOf(span, "result");
  const message = toolMessageIn(output);
  const { args, partial, id: recordedId } = recordedCall(contentOf(span, "arguments")[0], tool);
  const id = callIdOf(span) ?? recordedId ?? textIn(message, "tool_call_id");
  return { span, tool, via: "real", id, args, partial, result: message ? field(message, "content") : output };
}

/** Whatever runs inside a node inherits its name, so the node's own span is the outermost one that has it. */
export function isNodeSpan(tree: SpanTree, span: Span): boolean {
  if (metadataOf(span, "langgraph_node") !== span.name) return false;
  const parent = tree.parentOf(span);
  return parent?.name !== span.name || metadataOf(parent, "langgraph_node") !== span.name;
}

/** LangGraph runs a conditional edge as a step of its node, after the body and its writes, and gives it the state. */
function isConditionalEdge(tree: SpanTree, span: Span): boolean {
  const node = tree.parentOf(span);
  if (!node || !isNodeSpan(tree, node) || tree.childrenOf(node).at(-1) !== span) return false;
  const steps = asList(parseNested(metadataOf(span, "tags"))).map((tag) => /^seq:step:(\d+)$/.exec(asText(tag))?.[1]);
  const [[state], [input]] = [contentOf(node, "input"), contentOf(span, "input")];
  const keys = isObject(state) ? Object.keys(state) : [];
  const getsState = keys.length > 0 && isObject(input) && keys.every((key) => Object.hasOwn(input, key));
  return getsState && steps.some((step) => Number(step) > 2);
}

function mayBeSameCall(a: Execution, b: Execution): boolean {
  if (a.id && b.id && a.id !== b.id) return false;
  const fits = (some: Execution, all: Execution): boolean =>
    some.partial !== undefined &&
    Object.entries(some.args).every(([key, value]) => deepEqual(value, field(all.args, key) ?? null));
  return deepEqual(a.args, b.args) || fits(a, b) || fits(b, a);
}

/** Older LangChain handlers trace a tool as an untyped span, known only by its name or by the message it returns. */
function untypedToolsIn(
  tree: SpanTree,
  declared: Execution[],
  names: Set<string>,
): { found: Execution[]; unknown: Span[] } {
  const untyped = tree.spans.filter((span) => ["untyped", "other"].includes(kindOf(span)) && !isNodeSpan(tree, span));
  const isTool = (span: Span): boolean =>
    names.has(span.name) || field(toolMessageIn(contentOf(span, "result")[0]), "name") === span.name;
  const wraps = (span: Span): boolean =>
    declared.some((one) => one.tool === span.name && tree.areNested(one.span, span));
  const mayBeTool = (span: Span): boolean =>
    kindOf(span) === "untyped" &&
    metadataOf(span, "langgraph_node") !== undefined &&
    tree.childrenOf(span).length === 0 &&
    !FRAMEWORK_STEP.test(span.name) &&
    !isConditionalEdge(tree, span);
  return {
    found: untyped.filter((span) => isTool(span) && !wraps(span)).map((span) => executionOf(span, span.name)),
    unknown: untyped.filter((span) => !isTool(span) && mayBeTool(span)),
  };
}

/** Copies of one span that record different calls are all kept, since any of them may be the true one. */
function versionsOf(tree: SpanTree, span: Span): Execution[] {
  const copies = [span, ...tree.copiesOf(span).filter((copy) => copy !== span)].filter(
    (copy) => kindOf(copy) === "tool",
  );
  const kept: Execution[] = [];
  for (const copy of copies) {
    const version = executionOf(copy, toolNameOf(copy));
    // A copy that has lost its attributes has only the span's name to go by.
    const isRenamed = version.tool === copy.name && copy.name === span.name;
    const index = kept.findIndex((one) => (one.tool === version.tool || isRenamed) && mayBeSameCall(one, version));
    if (index === -1 && (kept.length === 0 || version.partial === undefined)) kept.push(version);
    else if (kept[index]?.partial !== undefined && version.partial === undefined)
      kept[index] = { ...version, tool: kept[index].tool };
  }
  return kept;
}

function mergeDuplicates(duplicates: Execution[]): Execution {
  const best =
    duplicates.find(({ partial }) => partial === undefined) ??
    duplicates.find(({ partial }) => partial) ??
    (duplicates[0] as Execution);
  // The innermost span is the nearest to what the body did.
  const result = duplicates.findLast((duplicate) => duplicate.result !== undefined)?.result;
  return { ...best, id: duplicates.find(({ id }) => id)?.id, result };
}

/** Lists executions by time, with reasons why some may be missing. `names` are the tools known to a policy or model. */
export function executionsIn(
  tree: SpanTree,
  names: Set<string>,
  settings: [tool: string, settings: ToolSettings][],
  sources: ParameterSources,
): { executions: Execution[]; gapReasons: string[] } {
  const declared = joinBeeAiEvents(
    tree.spans.flatMap((span) => versionsOf(tree, span)),
    names,
  );
  const { found, unknown } = untypedToolsIn(tree, declared, names);
  const byNode = settings.flatMap(([tool, { node }]) =>
    tree.spans
      .filter((span) => span.name === node?.split("/").at(-1) && kindOf(span) !== "tool")
      .filter((span) => tree.parentOf(span)?.name !== span.name)
      // A node's input is the graph's state, so the call's arguments are unknown.
      .map((span): Execution => ({ span, tool, via: "node", args: {}, partial: "" })),
  );
  const nodes = new Set(byNode.map(({ span }) => span));
  const byTime = (a: Execution, b: Execution): number => a.span.start - b.span.start;
  const all = [...declared, ...found.filter(({ span }) => !nodes.has(span)), ...byNode]
    .map((one) => withOwnArguments(one, sources))
    .sort(byTime);
  const groups = [...groupBy(all, ({ tool }) => tool).values()].flatMap((same) =>
    groupDuplicates(tree, same, mayBeSameCall),
  );
  const isGuess = (duplicates: Execution[]): boolean =>
    duplicates.some((one) => {
      const isLinked = (other: Execution): boolean =>
        other === one || (one.id !== undefined && one.id === other.id) || tree.areNested(one.span, other.span);
      return one.partial !== undefined && !duplicates.every(isLinked);
    });
  const guessed = groups.filter(isGuess).flatMap((duplicates) => duplicates.map(({ span }) => span));
  const high = new Set(settings.filter(([, { sensitivity }]) => sensitivity === "high").map(([tool]) => tool));
  const nodesNamedAsTools = tree.spans
    .filter((span) => high.has(span.name) && isNodeSpan(tree, span))
    .filter((span) => !all.some((one) => one.span === span || tree.areNested(one.span, span)));
  const gapReasons = [
    nodesNamedAsTools.length > 0 &&
      `These nodes are named as high tools, and may do their work: ${namesOf(nodesNamedAsTools)}. Give each tool its \`node\`.`,
    unknown.length > 0 &&
      `These spans may be tools, and do not say: ${namesOf(unknown)}. List each in the config's tools.`,
    guessed.length > 0 && `These spans may be one call or two: ${namesOf(guessed)}. Record call ids or arguments.`,
  ].filter((reason) => reason !== false);
  return { executions: groups.map(mergeDuplicates).sort(byTime), gapReasons };
}
