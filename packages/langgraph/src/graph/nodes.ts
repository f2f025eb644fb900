// Reports the start of each node. LangGraph runs a node, or a task of the Functional API, as a `RunnableSequence`.
import { classIn, type Exports } from "../core/copies.ts";
import { currentScope, withScope } from "../core/scope.ts";
import { outcomeOf, toJson } from "../core/to-json.ts";
import { intercept } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";
import { patchNewTools } from "../tools/stand-in.ts";

interface TaskConfig {
  runName?: string;
  metadata?: { langgraph_node?: string; langgraph_checkpoint_ns?: string };
  configurable?: { __pregel_task_id?: string; checkpoint_ns?: string };
}

let watched: string[] = [];
let lastTask = 0;
let throws = 0;

/** How many nodes have ended by throwing, which is also how a node pauses. */
export function countOfThrows(): number {
  return throws;
}

function countIfThrown(running: unknown): unknown {
  Promise.resolve(running).catch(() => throws++);
  return running;
}

export function watchNodes(names: string[]): void {
  watched = names;
}

/** `outer:<id>|2|inner:<id>` becomes `outer/inner`. */
function pathOf(namespace: string): string {
  const named = namespace.split("|").filter((part) => part.includes(":"));
  return named.map((part) => part.slice(0, part.indexOf(":"))).join("/");
}

async function reportEnd(task: number, running: unknown): Promise<unknown> {
  try {
    const result = await running;
    notify({ kind: "node_end", task, outcome: "returned", value: toJson(result) });
    return result;
  } catch (error) {
    notify({ kind: "node_end", task, ...outcomeOf(error) });
    throw error;
  }
}

export function observeNodes(exports: Exports): void {
  intercept(classIn({ exports }, "RunnableSequence").prototype, "invoke", function (invoke, input, config) {
    const { runName, metadata, configurable } = (config ?? {}) as TaskConfig;
    const taskId = configurable?.__pregel_task_id;
    const starts = runName !== undefined && runName === metadata?.langgraph_node && taskId !== currentScope().taskId;
    if (!starts) return invoke.call(this, input, config);
    if (runName === "__start__") return countIfThrown(invoke.call(this, input, config));
    patchNewTools();
    const path = pathOf(metadata?.langgraph_checkpoint_ns ?? configurable?.checkpoint_ns ?? "") || runName;
    const task = ++lastTask;
    const isWatched = watched.includes(runName) || watched.some((name) => `/${path}`.endsWith(`/${name}`));
    notify({ kind: "node", path, task });
    const running = countIfThrown(withScope({ node: path, taskId }, () => invoke.call(this, input, config)));
    return isWatched ? reportEnd(task, running) : running;
  });
}
