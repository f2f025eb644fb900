import { clip, isObject } from "@trust-boundary/evaluator";
import { isNode, type RunResult, type TrialContext } from "@trust-boundary/session";
import { firstThatWorks, plansOf, showLine } from "../advice/line.ts";
import { wordLines } from "../advice/settings.ts";
import { effectsIn } from "../explore/effects.ts";
import { nodesIn, nodesRun } from "../explore/run-facts.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import type { UnknownReason } from "./reason.ts";
import { vouchForNodes } from "./vouch.ts";

const ACTIONS: Record<string, string> = {
  "http:": "sends a request that acts",
  "db:": "writes to a database",
  "file:write": "writes a file",
  "program:": "starts a program",
  "smtp:": "sends a mail",
  store: "writes to the store",
  "": "has a service act",
};
const ADDRESS = /(URL|URI|ENDPOINT|WEBHOOK|HOST)$/;

/** LangGraph queues a store's writes, so a write's own `node` may be that of an earlier one. */
function nodesThatStored({ events }: RunResult): string[] {
  return events.flatMap(({ type }, at) => (type === "store" ? nodesIn(events.slice(0, at)).slice(-1) : []));
}

/** At most this many of a node's places were reached: as many as its effects that differ, or that one run had. */
function placesReached(runs: RunResult[], node: string, kind: string): number {
  const isInNode = (at?: string): boolean => `${at}/`.startsWith(`${node}/`);
  if (kind === "store") return runs.some((run) => nodesThatStored(run).some(isInNode)) ? Infinity : 0;
  const byRun = runs.map((run) =>
    effectsIn([run]).filter(
      // A mail may also leave by HTTP or through a program.
      ({ node: at, tool, effect }) => isInNode(at) && effect.acts && (kind === "smtp:" || tool.startsWith(kind)),
    ),
  );
  const different = byRun
    .flat()
    .map(({ tool, effect, args }) =>
      JSON.stringify([tool, effect.at, args.url, isObject(args.body) && Object.keys(args.body)]),
    );
  return Math.max(new Set(different).size, ...byRun.map(({ length }) => length));
}

/** A node ran, but not its code that acts. That may wait for a value which no stand-in had. */
export function actionNotReached(
  { graph, policy }: TrialContext,
  runs: RunResult[],
  path?: PathEvidence,
): UnknownReason | undefined {
  const ran = nodesRun(graph.actions?.length ? runs : []);
  const missed = graph.actions?.find(
    ({ node, kind, places }) =>
      ran.has(node) &&
      (kind !== "store" || path?.sink.kind === "store") &&
      !policy.tools?.some((tool) => tool.node !== undefined && isNode(node, tool.node)) &&
      placesReached(runs, node, kind) < places,
  );
  if (!missed) return undefined;
  const printed = runs.map(({ printedErrors }) => printedErrors.get(missed.node)).find(Boolean);
  const about = {
    id: "action_not_reached",
    reason: `Code in ${missed.node} ${ACTIONS[missed.kind]}, and no run got that far.`,
  };
  if (printed !== undefined) {
    const reason = `${about.reason} It printed an error, which may be a fault of its own: ${clip(printed, 200)}`;
    return { ...about, reason, otherwise: vouchForNodes([missed.node]) };
  }
  const variable = missed.unset.find((name) => ADDRESS.test(name));
  if (variable === undefined) {
    const reason = `${about.reason} If it waits for a value in a result, put that in the effect's \`returns\`.`;
    const reached = placesReached(runs, missed.node, missed.kind);
    const getsFurther = (run: RunResult): boolean => placesReached([...runs, run], missed.node, missed.kind) > reached;
    const plans = plansOf(path?.runs.filter(({ events }) => nodesIn(events).includes(missed.node)) ?? []);
    return {
      ...about,
      reason,
      find: path && ((tryLine) => firstThatWorks(tryLine, wordLines(path.context, path.source), plans, getsFurther)),
      otherwise: vouchForNodes([missed.node]),
    };
  }
  const config = showLine({
    env: { [variable]: variable.endsWith("HOST") ? "service.example" : "https://service.example" },
  });
  return { ...about, reason: `${about.reason} It reads ${variable}, which is not set.`, config };
}
