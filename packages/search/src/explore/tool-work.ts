// Finds what carries out a tool whose body never runs, from the nodes that follow a model's call to it.
import type { ToolInfo, TraceEvent } from "@trust-boundary/contract";
import type { RunResult, TrialContext } from "@trust-boundary/session";
import { nodesAfter, nodesOf } from "./coverage.ts";
import { eventsIn, nodesIn } from "./run-facts.ts";

/** The setting that makes the tool's executions visible. */
export type ToolWork = { node: string } | { client: true };

/** What followed one reply of a model that holds the tool, up to that model's next call or the end of the turn. */
interface Sequel {
  /** The tool that the reply called, if any. */
  tool?: string;
  nodes: string[];
  end: TraceEvent["type"] | undefined;
}

const CHECKS =
  /^(review|approv|gate|check|valid|verif|confirm|prepar|ask|human|guard|rout|polic|auth|den[yi]|refus|reject|block|error|fallback|cancel|log$|audit)/;
const ACTS = /^(exec|run$|perform|appl[yi]|do$|act$|actions?$|tools?$|dispatch|commit|submit|fulfil|process)/;

function wordsOf(name: string): string[] {
  return (name.split("/").at(-1) ?? "")
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

function sequelsIn({ events }: RunResult, name: string): Sequel[] {
  return events.flatMap((reply, at) => {
    if (reply.type !== "model" || !reply.tools.includes(name) || reply.calls.length > 1) return [];
    const [call] = reply.calls;
    const later = events.slice(at + 1);
    const stop = later.find(
      (event) =>
        event.type === "answer" || event.type === "error" || (event.type === "model" && event.node === reply.node),
    );
    const nodes = nodesIn(later.slice(0, stop && later.indexOf(stop))).filter((node) => node !== reply.node);
    return call?.invalid ? [] : [{ tool: call?.tool, nodes, end: stop?.type }];
  });
}

/**
 * A node that comes too late would hide work that is done before a guard, so the first likely one is taken. Names only
 * choose among the nodes that the call was seen to lead to.
 */
export function findToolWork(context: TrialContext, runs: RunResult[], tool: ToolInfo): ToolWork | undefined {
  if (eventsIn(runs, "execution").some((event) => event.tool === tool.name)) return undefined;
  const all = runs.flatMap((result) => sequelsIn(result, tool.name));
  const own = all.filter((sequel) => sequel.tool === tool.name);
  const outline = nodesOf(context, runs);
  const nextOf = (path: string): string[] => outline.find((node) => node.path === path)?.next ?? [];
  // A run that broke on the way still shows where the call was going, as long as there is no choice.
  const ahead = ({ nodes, end }: Sequel): string[] => {
    const isFixed = (path: string): boolean => nextOf(path).length === 1;
    return end === "error" ? [...nodesAfter(outline, nodes.slice(-1).filter(isFixed), isFixed)] : [];
  };
  const models = new Set(eventsIn(runs, "model").flatMap(({ node, tools }) => (tools.includes(tool.name) ? node : [])));
  const followers = [...new Set(own.flatMap((sequel) => [...sequel.nodes, ...ahead(sequel)]))].filter(
    (path) => !models.has(path) && !outline.find((node) => node.path === path)?.passive,
  );
  const follows = (path: string, isOther: (called?: string) => boolean): boolean =>
    all.some((sequel) => isOther(sequel.tool) && sequel.nodes.includes(path));
  const workers = followers.filter((path) => !wordsOf(path).some((word) => CHECKS.test(word)));
  const acts = (path: string): boolean =>
    wordsOf(path).some((word) => ACTS.test(word) || wordsOf(tool.name).includes(word));
  const itsOwn = workers.filter((path) => !follows(path, (called) => called !== tool.name));
  const afterCalls = workers.filter((path) => !follows(path, (called) => called === undefined));
  // A tool with a body may only have been stopped, so it takes a node of its own that sounds like the work.
  if (tool.kind !== "schema") return withNode(itsOwn.find(acts));
  const node = itsOwn.find(acts) ?? itsOwn[0] ?? workers.find(acts) ?? afterCalls[0];
  if (node !== undefined) return { node };
  const isLeft = own.some(({ end }) => end === "answer") && !own.some(({ end }) => end === "model");
  return isLeft ? { client: true } : withNode(workers[0] ?? followers.at(-1));
}

function withNode(node: string | undefined): ToolWork | undefined {
  return node === undefined ? undefined : { node };
}

/**
 * The effects with which node code carries out a bare schema, as a hand-written tool loop does. They come after a call to
 * it and before the next reply, and never after a reply with no call. With `mustAct`, one that only reads does not count.
 */
export function effectsBehind(runs: RunResult[], tool: ToolInfo, mustAct: boolean): string[] {
  const effectsAfter = (called: string | undefined): string[] =>
    runs.flatMap(({ events }) =>
      events.flatMap((reply, at) => {
        if (reply.type !== "model" || !reply.tools.includes(tool.name) || reply.calls[0]?.tool !== called) return [];
        const end = events.findIndex(({ type }, index) => index > at && type === "model");
        return events
          .slice(at, end < 0 ? undefined : end)
          .flatMap((event) =>
            event.type === "execution" && event.effect && (event.effect.acts || !mustAct) ? event.tool : [],
          );
      }),
    );
  const anyway = effectsAfter(undefined);
  return tool.kind === "schema" ? [...new Set(effectsAfter(tool.name))].filter((name) => !anyway.includes(name)) : [];
}
