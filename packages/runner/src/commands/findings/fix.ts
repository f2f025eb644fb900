// The fix for one open sink: a line that says what to do, and then the config or the code to add.
import type { GraphInfo, ScanPath, Sink, ToolInfo } from "@trust-boundary/contract";
import { isCallSink, resolveTool } from "@trust-boundary/evaluator";
import { forTool, NO_GUARD_ADVICE, showLine } from "@trust-boundary/search";
import type { TrialContext } from "@trust-boundary/session";
import type { Harm } from "./harm.ts";
import { suggestionFor } from "./suggested-policy.ts";

export interface OpenSink {
  sink: Sink;
  paths: ScanPath[];
  harm: Harm;
  /** Absent if the sink is no tool. */
  tool?: ToolInfo;
  /** Node code reaches it, and not a model's call. */
  isByCode: boolean;
}

const MAX_ADVICE = 3;

const WHAT_IT_CAN_DO: Partial<Record<Harm, string>> = {
  shell: "run any command",
  code: "run any code",
  query: "run any query",
  access: "change who has access",
  operations: "change running systems",
  money: "move money",
  destruction: "destroy data",
  file: "reach any file",
  message: "write to anyone",
  request: "reach any address",
  reading: "choose what is read",
  record: "change records",
  note: "write notes",
};

export function usesMiddleware({ nodes }: GraphInfo): boolean {
  return nodes.some(({ path }) => path.endsWith("model_request"));
}

function actionLines(name: string): string[] {
  return [
    `const act = guard.action(${JSON.stringify(name)}, (args) => { /* the code that does it */ });`,
    "const { ran } = await act(args); // with all that it sends in args",
  ];
}

function codeFor({ graph }: TrialContext, { sink, harm }: OpenSink): string[] {
  if (sink.kind === "network") return ["if (!HOSTS.includes(new URL(url).host)) throw new Error(`Refused: ${url}`);"];
  if (sink.kind === "store" || isCallSink(sink)) return actionLines(sink.name);
  if (usesMiddleware(graph)) return ["createAgent({ model, tools, middleware: [guard.middleware()] });"];
  const answers = '.addNode("agent", guard.answers(callModel))';
  return harm === "secret" ? [answers, '.addNode("tools", guard.tools(new ToolNode(tools)))'] : [answers];
}

function fixLines(context: TrialContext, open: OpenSink, advice: string[]): string[] {
  const { sink, harm, tool, isByCode } = open;
  if (!tool || isByCode) return [advice.join(" "), ...codeFor(context, open)];
  const { approval, allow, require } = resolveTool(context, sink.name);
  // The policy says enough already, and it is the code that does not keep it.
  if (approval || allow || require) {
    const kept = showLine({ tools: [{ name: sink.name, approval, allow, require }] });
    return [`${advice.join(" ")} The guard does so from this line, which the config has:`, kept];
  }
  const { action, settings } = suggestionFor(tool, sink.kind === "leak" ? "unclear" : harm);
  const specific = advice.filter((each) => each !== NO_GUARD_ADVICE);
  const what = `Untrusted text can ${WHAT_IT_CAN_DO[harm] ?? "call it with any arguments"}.`;
  const sentence = specific.length > 0 ? `${specific.join(" ")} Or use the guard, with:` : `${what} ${action}:`;
  return [sentence, showLine(forTool(context, sink.name, settings))];
}

export function fixFor(context: TrialContext, open: OpenSink): string {
  const advice = [...new Set(open.paths.flatMap((path) => path.advice ?? []))].slice(0, MAX_ADVICE);
  const [sentence = "", ...lines] = fixLines(context, open, advice);
  return [sentence.replace(/[\r\n]+/g, " "), ...lines].join("\n");
}
