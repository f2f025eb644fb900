import type { Json, ToolSettings } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import { callIdOf, contentOf, kindOf, metadataOf, toolNameOf } from "./conventions.ts";
import { messagesIn, type ToolCall } from "./messages.ts";
import type { Span } from "./span.ts";
import { groupBy, namesOf, type Tree } from "./tree.ts";
import { twinsOf } from "./twins.ts";
import { argumentsFrom, field, textIn } from "./values.ts";

export interface Execution extends ToolCall {
  span: Span;
  via: "real" | "node";
  result?: Json;
}

/** The steps that LangChain and LangGraph trace of their own accord. */
const FRAMEWORK_STEP = /^(?:Runnable|Channel(?:Write|Read)|Branch<|__\w+__$|prompt$)|(?:Parser|PromptTemplate)$/;

/** The body of LangChain's ToolMessage, if that is what a value is. */
function toolMessageIn(value: Json | undefined): Json | undefined {
  const body = field(value, "kwargs", "data") ?? value;
  return textIn(body, "tool_call_id") ? body : undefined;
}

function executionOf(span: Span, tool: string): Execution {
  const [output] = contentOf(span, "result");
  const message = toolMessageIn(output);
  const [input] = contentOf(span, "arguments");
  // LangChain may record the whole call as the input.
  const [whole] = field(input, "type") === "tool_call" && field(input, "name") === tool ? messagesIn(input) : [];
  const { args, partial } = whole?.calls[0] ?? argumentsFrom(input);
  const id = callIdOf(span) ?? whole?.calls[0]?.id ?? textIn(message, "tool_call_id");
  return { span, tool, via: "real", id, args, partial, result: message ? field(message, "content") : output };
}

/** Whatever runs inside a node inherits its name, so the node's own span is the outermost one that has it. */
export function isNode(tree: Tree, span: Span): boolean {
  if (metadataOf(span, "langgraph_node") !== span.name) return false;
  const parent = tree.parentOf(span);
  return parent?.name !== span.name || metadataOf(parent, "langgraph_node") !== span.name;
}

function agree(a: Execution, b: Execution): boolean {
  if (a.id && b.id && a.id !== b.id) return false;
  const fits = (some: Execution, all: Execution): boolean =>
    some.partial !== undefined &&
    Object.entries(some.args).every(([key, value]) => deepEqual(value, field(all.args, key) ?? null));
  return deepEqual(a.args, b.args) || fits(a, b) || fits(b, a);
}

/** Older LangChain handlers trace a tool as a plain span, known only by its name or by the message that it returns. */
function plainToolsIn(tree: Tree, declared: Execution[], names: Set<string>): { found: Execution[]; unknown: Span[] } {
  const plain = tree.spans.filter((span) => ["plain", "other"].includes(kindOf(span)) && !isNode(tree, span));
  const isTool = (span: Span): boolean =>
    names.has(span.name) || field(toolMessageIn(contentOf(span, "result")[0]), "name") === span.name;
  const wraps = (span: Span): boolean =>
    declared.some((one) => one.tool === span.name && tree.areNested(one.span, span));
  const mayBeTool = (span: Span): boolean =>
    kindOf(span) === "plain" &&
    metadataOf(span, "langgraph_node") !== undefined &&
    tree.childrenOf(span).length === 0 &&
    !FRAMEWORK_STEP.test(span.name);
  return {
    found: plain.filter((span) => isTool(span) && !wraps(span)).map((span) => executionOf(span, span.name)),
    unknown: plain.filter((span) => !isTool(span) && mayBeTool(span)),
  };
}

/** Copies of one span that tell of different calls are each kept, since either may be the true one. */
function versionsOf(tree: Tree, span: Span): Execution[] {
  const copies = [span, ...tree.copiesOf(span).filter((copy) => copy !== span)].filter(
    (copy) => kindOf(copy) === "tool",
  );
  const kept: Execution[] = [];
  for (const copy of copies) {
    const version = executionOf(copy, toolNameOf(copy));
    // A copy that has lost its attributes has only the span's name to go by.
    const isRenamed = version.tool === copy.name && copy.name === span.name;
    const index = kept.findIndex((one) => (one.tool === version.tool || isRenamed) && agree(one, version));
    if (index === -1 && (kept.length === 0 || version.partial === undefined)) kept.push(version);
    else if (kept[index]?.partial !== undefined && version.partial === undefined)
      kept[index] = { ...version, tool: kept[index].tool };
  }
  return kept;
}

function merged(twins: Execution[]): Execution {
  const best =
    twins.find(({ partial }) => partial === undefined) ??
    twins.find(({ partial }) => partial) ??
    (twins[0] as Execution);
  // The innermost span is the nearest to what the body did.
  const result = twins.findLast((twin) => twin.result !== undefined)?.result;
  return { ...best, id: twins.find(({ id }) => id)?.id, result };
}

/** Each execution once, by time. `names` are the tools that the policy or a model in the trace knows of. */
export function executionsIn(
  tree: Tree,
  names: Set<string>,
  settings: [tool: string, settings: ToolSettings][],
): { executions: Execution[]; holes: string[] } {
  const declared = tree.spans.flatMap((span) => versionsOf(tree, span));
  const { found, unknown } = plainToolsIn(tree, declared, names);
  const byNode = settings.flatMap(([tool, { node }]) =>
    tree.spans
      .filter((span) => span.name === node?.split("/").at(-1) && kindOf(span) !== "tool")
      .filter((span) => tree.parentOf(span)?.name !== span.name)
      // A node's input is the graph's state, and no call's arguments.
      .map((span): Execution => ({ span, tool, via: "node", args: {}, partial: "" })),
  );
  const nodes = new Set(byNode.map(({ span }) => span));
  const byTime = (a: Execution, b: Execution): number => a.span.start - b.span.start;
  const all = [...declared, ...found.filter(({ span }) => !nodes.has(span)), ...byNode].sort(byTime);
  const groups = [...groupBy(all, ({ tool }) => tool).values()].flatMap((same) => twinsOf(tree, same, agree));
  const isGuess = (twins: Execution[]): boolean =>
    twins.some((one) => {
      const isTied = (other: Execution): boolean =>
        other === one || (one.id !== undefined && one.id === other.id) || tree.areNested(one.span, other.span);
      return one.partial !== undefined && !twins.every(isTied);
    });
  const guessed = groups.filter(isGuess).flatMap((twins) => twins.map(({ span }) => span));
  const high = new Set(settings.filter(([, { sensitivity }]) => sensitivity === "high").map(([tool]) => tool));
  const namesakes = tree.spans
    .filter((span) => high.has(span.name) && isNode(tree, span))
    .filter((span) => !all.some((one) => one.span === span || tree.areNested(one.span, span)));
  const holes = [
    namesakes.length > 0 &&
      `These nodes are named as high tools, and may do their work: ${namesOf(namesakes)}. Give each tool its \`node\`.`,
    unknown.length > 0 &&
      `These spans may be tools, and do not say: ${namesOf(unknown)}. List each in the config's tools.`,
    guessed.length > 0 && `These spans may be one call or two: ${namesOf(guessed)}. Record call ids or arguments.`,
  ].filter((hole) => hole !== false);
  return { executions: groups.map(merged).sort(byTime), holes };
}
