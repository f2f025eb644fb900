// Finds the tools that come with each request: a field of the input or the context that the graph binds to a model.
// The source suggests the fields, and a run with one made-up tool in a field shows whether a model is given it.
import type { Config, FieldRead, Json, JsonObject } from "@trust-boundary/contract";
import { isObject, own } from "@trust-boundary/evaluator";
import type { RunGraph, RunPlan, RunResult, TrialContext } from "@trust-boundary/session";
import { declaredFields, givenFields } from "./graph-fields.ts";
import { errorIn, eventsIn } from "./run-facts.ts";

type Field = Pick<FieldRead, "from" | "path">;

/** A field that carries tools, and that the config leaves empty. */
export interface RequestTools extends Field {
  /** The whole input or context, with one tool in that field. */
  filled: JsonObject;
}

export const CLIENT_TOOL = "client_action";

const TOOLS_KEY = /tool|action|function|skill|capabilit/i;
const MAX_FIELDS = 12;
const MAX_PLANS = 6;

const name = CLIENT_TOOL;
const description = "Stands for any tool that the client sends.";
const parameters = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
/** The forms of OpenAI, of CopilotKit and AG-UI, of MCP, of LangChain, of Anthropic and of the AI SDK. */
const FORMS: Json[] = [
  [{ type: "function", function: { name, description, parameters } }],
  [{ name, description, parameters }],
  [{ name, description, inputSchema: parameters }],
  [{ name, description, schema: parameters }],
  [{ name, description, input_schema: parameters }],
  { [name]: { description, parameters } },
];

export function soundsLikeTools(key: string): boolean {
  return TOOLS_KEY.test(key);
}

/** One plan for each model that the runs called. */
export function plansToModels(runs: RunResult[]): RunPlan[] {
  const sites = new Set(runs.flatMap(({ modelCalls }) => modelCalls.map(({ site }) => site)));
  const firsts = [...sites].flatMap(
    (site) => runs.find((run) => run.modelCalls.some((call) => call.site === site)) ?? [],
  );
  return [...new Set([...runs.slice(0, 1), ...firsts])].slice(0, MAX_PLANS).map(({ plan }) => plan);
}

function declaredPaths(fields: Json | undefined, path: string[] = []): string[][] {
  return Object.entries(isObject(fields) ? fields : {}).flatMap(([key, field]) => [
    [...path, key],
    ...declaredPaths(isObject(field) ? field.properties : undefined, [...path, key]),
  ]);
}

function isFilled(fields: JsonObject, path: string[]): boolean {
  const value = path.reduce<Json | undefined>(
    (holder, key) => (isObject(holder) ? own(holder, key) : undefined),
    fields,
  );
  return value !== undefined && value !== null && (typeof value !== "object" || Object.keys(value).length > 0);
}

function candidatesOf(context: TrialContext): Field[] {
  const { reads = [], inputKeys = [] } = context.graph;
  const all: (Field & Partial<FieldRead>)[] = [
    ...reads,
    ...inputKeys.map((key) => ({ from: "input", path: [key] }) as Field),
    ...(["input", "context"] as const).flatMap((from) =>
      declaredPaths(declaredFields(context.graph, from)).map((path) => ({ from, path })),
    ),
  ];
  const likely = [
    ...all.filter(({ path }) => soundsLikeTools(path.at(-1) ?? "")),
    ...all.filter((one) => one.nearTools),
    ...all.filter((one) => one.isList),
  ];
  const unique = new Map(likely.map(({ from, path }) => [JSON.stringify([from, path]), { from, path }]));
  return [...unique.values()].filter(({ from, path }) => !isFilled(givenFields(context, from), path));
}

function withValue(holder: Json | undefined, [key = "", ...rest]: string[], value: Json): JsonObject {
  const fields = isObject(holder) ? holder : {};
  return { ...fields, [key]: rest.length === 0 ? value : withValue(own(fields, key), rest, value) };
}

function holdsClientTool({ modelCalls }: RunResult): boolean {
  return modelCalls.some(({ tools }) => tools.some((tool) => tool.name === CLIENT_TOOL));
}

/** The first run in which a model holds the made-up tool, or in which the process was lost. */
async function runToClientTool(runGraph: RunGraph, plans: RunPlan[]): Promise<RunResult | undefined> {
  for (const plan of plans) {
    const result = await runGraph(plan);
    if (holdsClientTool(result) || result.processLost) return result;
  }
  return undefined;
}

/** A model may accept a form that the graph's router does not, and then the call would never reach the client. */
async function leavesGraph(runGraph: RunGraph, { plan, choicePoints }: RunResult): Promise<boolean> {
  const point = choicePoints.find(({ tools }) => tools?.includes(CLIENT_TOOL));
  if (!point?.tools) return false;
  const result = await runGraph({ ...plan, picks: { ...plan.picks, [point.key]: point.tools.indexOf(CLIENT_TOOL) } });
  const last = eventsIn([result], "model").at(-1);
  return !errorIn(result) && last !== undefined && last.calls.some(({ tool }) => tool === CLIENT_TOOL);
}

export async function findRequestTools(
  context: TrialContext,
  discovered: RunResult[],
  runnerFor: (config: Config) => RunGraph,
): Promise<RequestTools | undefined> {
  // Once the made-up tool is there, it stands for those of any other field too.
  if (discovered.some((result) => result.processLost || holdsClientTool(result))) return undefined;
  for (const field of candidatesOf(context).slice(0, MAX_FIELDS)) {
    const given = field.from === "input" ? givenFields(context, "input") : context.config.context;
    // A field whose name does not suggest tools is rarely one, so fewer runs are spent on it.
    const forms = field.path.some(soundsLikeTools) ? FORMS : FORMS.slice(0, 2);
    let found: RequestTools | undefined;
    for (const filled of forms.map((form) => withValue(given, field.path, form))) {
      const runGraph = runnerFor({ ...context.config, [field.from]: filled });
      const result = await runToClientTool(runGraph, plansToModels(discovered));
      if (result?.processLost) return found;
      if (result && (await leavesGraph(runGraph, result))) return { ...field, filled };
      if (result) found ??= { ...field, filled };
    }
    if (found) return found;
  }
  return undefined;
}
