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
  /** The config's file, which is the guard's policy. */
  config: string;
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
  leak: "send private data out through it",
  file: "reach any file",
  message: "write to anyone",
  request: "reach any address",
  reading: "choose what is read",
  record: "change records",
  note: "write notes",
};

function actionLines(name: string, config: string): string[] {
  return [
    'import { createGuard } from "trust-boundary-eval/guard";',
    `const act = createGuard({ policy: ${JSON.stringify(config)}, onFailure: "fail_closed" }).action(${JSON.stringify(name)}, doIt);`,
    "const { ran } = await act(args); // in place of doIt(args), with all that it sends in args",
  ];
}

/** The lines that put the guard round a model's calls, its answers, or both. */
export function guardLines(graph: GraphInfo, parts: ("answers" | "tools")[]): string[] {
  if (graph.nodes.some(({ path }) => path.endsWith("model_request")))
    return ["createAgent({ model, tools, middleware: [guard.middleware()] });"];
  const lines = {
    answers: '.addNode("agent", guard.answers(callModel))',
    tools: '.addNode("tools", guard.tools(new ToolNode(tools)))',
  };
  return parts.map((part) => lines[part]);
}

function codeFor({ graph }: TrialContext, { sink, config }: OpenSink): string[] {
  if (sink.kind === "network") return ['if (!HOSTS.includes(new URL(url).host)) throw new Error("Host refused");'];
  if (sink.kind === "store" || isCallSink(sink)) return actionLines(sink.name, config);
  return guardLines(graph, sink.kind === "secret" ? ["answers", "tools"] : ["answers"]);
}

function fixLines(context: TrialContext, open: OpenSink, advice: string[]): string[] {
  const { sink, harm, tool, isByCode } = open;
  if (!tool || isByCode) return [advice.join(" "), ...codeFor(context, open)];
  const { approval, allow, require, sensitivity, untrusted } = resolveTool(context, sink.name);
  const isLeak = sink.kind === "leak";
  if (approval || allow || (require && sensitivity === "low" && !isLeak)) {
    const sentence = `${advice.join(" ")} The config has the rule for ${sink.name} already, and the guard enforces it:`;
    return [sentence, ...guardLines(context.graph, ["tools"])];
  }
  // A tool that is also a source has used some of a limit before the text arrives, so it gets none.
  const { action, settings } = suggestionFor(tool, isLeak || (harm === "money" && untrusted) ? "unclear" : harm);
  const specific = advice.filter((each) => !NO_GUARD_ADVICE.includes(each));
  const what = `Untrusted text can ${WHAT_IT_CAN_DO[harm] ?? "call it with any arguments"}.`;
  const sentence = specific.length > 0 ? `${specific.join(" ")} Or use the guard, with:` : `${what} ${action}:`;
  return [sentence, showLine(forTool(context, sink.name, settings))];
}

export function fixFor(context: TrialContext, open: OpenSink): string {
  const advice = [...new Set(open.paths.flatMap((path) => path.advice ?? []))].slice(0, MAX_ADVICE);
  const [sentence = "", ...lines] = fixLines(context, open, advice);
  return [sentence.replace(/[\r\n]+/g, " "), ...lines].join("\n");
}
