// A scan: discover the agent, follow the payload from each source, and search the path from there to each sink.
import {
  idMaker,
  type Scan,
  type ScanPath,
  type ScanWarning,
  type SearchPhase,
  type Sink,
  type ToolInfo,
} from "@trust-boundary/contract";
import { hasWayOut, mapStrings, showList, sinkLabel } from "@trust-boundary/evaluator";
import { hasSlot, type RunResult, type TrialContext } from "@trust-boundary/session";
import { pMapIterable } from "p-map";
import { SLOT } from "../advice/clues.ts";
import { showLine } from "../advice/line.ts";
import { inputLines } from "../advice/shapes.ts";
import { nodesOf, toolsKnown } from "../explore/coverage.ts";
import { effectsIn } from "../explore/effects.ts";
import { collectLostRuns } from "../explore/lost-runs.ts";
import { sinksOf } from "../paths/matrix.ts";
import type { Routes } from "../paths/routes.ts";
import { searchPath } from "../paths/search-path.ts";
import { actionNotReached } from "../unknown/action-not-reached.ts";
import { firstBrokenRun, lostRun } from "../unknown/broken-runs.ts";
import { requestToolsUntried } from "../unknown/fields.ts";
import { advise, describeReason } from "../unknown/reason.ts";
import { seenByKernel } from "../unknown/syscalls.ts";
import { unwatchedCode } from "../unknown/unwatched-code.ts";
import { Columns } from "./columns.ts";
import { fixtureFor, type ScanContext } from "./scan-context.ts";
import { scopeOf } from "./scope.ts";
import { type SettledPath, settlePath } from "./settle-path.ts";
import { routesFromAllSources } from "./source-routes.ts";
import { lostProcessWarnings, unrestrictedTools, warningsOf } from "./warnings.ts";

const NO_ACTION = "No tool is high and no code was seen to act, so no action was tested.";

/** The line that makes the input a way in: the payload goes beside the user's request, or else in a key of its own. */
function inputLine(context: TrialContext): string {
  const { input } = context.config;
  if (input === undefined || !hasSlot(input, "instruction")) return showLine(inputLines(context)[0] ?? { input: SLOT });
  return showLine({ input: mapStrings(input, (text) => (hasSlot(text, "instruction") ? `${text} ${SLOT}` : text)) });
}

function whyEmpty(hasTools: boolean, sources: string[]): string {
  if (!hasTools) return "No tools or effects were found, so there was nothing to scan.";
  if (sources.length > 0)
    return `Untrusted text comes from ${showList(sources)}. But no tool is high, no code was seen to act, and no secret or way out is declared, so there was nothing to scan for.`;
  return "No tool is untrusted, so there was nothing to scan from.";
}

export async function scanPaths(
  scanContext: ScanContext,
  onPath: (settled: SettledPath) => void,
  onPhase: (phase: SearchPhase) => void,
): Promise<Pick<Scan, "paths" | "note" | "warnings" | "scope" | "graph"> & { tools: ToolInfo[] }> {
  const concurrency = scanContext.agent.workers * 2;
  onPhase({ phase: "discovery" });
  const discovered = await scanContext.discover(scanContext.contextFor(fixtureFor(undefined)));
  const context = scanContext.contextFor(fixtureFor(undefined));
  discovered.requestTools = await scanContext.findRequestTools(context, discovered.runs);
  const { all, routeRuns } = await routesFromAllSources(scanContext, discovered.runs, concurrency, (total) =>
    onPhase({ phase: "sources", total }),
  );
  const lostEarly = [...scanContext.lost];
  // Every path rests on discovery, whose runs have no source.
  const lostBefore = ({ source: { name } }: Routes): RunResult[] =>
    lostEarly.flatMap(({ source = name, result }) => (source === name ? result : []));
  const everything = [...discovered.runs, ...routeRuns];
  const sinks = sinksOf(context, discovered.runs, routeRuns);
  const tools = toolsKnown(context, everything);
  const unrestricted = unrestrictedTools(context, tools);
  const withScope = (paths: ScanPath[]): Pick<Scan, "paths" | "scope" | "graph"> & { tools: ToolInfo[] } => ({
    paths,
    tools,
    scope: {
      leaks: paths.length > 0 && hasWayOut(context) ? "tested" : "not tested",
      ...scopeOf(context, everything, scanContext.map.nodes),
    },
    graph: scanContext.map.graphOf(nodesOf(context, everything), paths),
  });
  if (all.length === 0 || sinks.length === 0) {
    const broke =
      lostRun(
        context,
        lostEarly.map(({ result }) => result),
      ) ??
      seenByKernel(context, everything) ??
      firstBrokenRun(context, discovered.runs) ??
      requestToolsUntried({ discovered }) ??
      actionNotReached(context, everything) ??
      unwatchedCode(context, everything);
    const hasTools = tools.length + effectsIn(everything).length > 0;
    const why = whyEmpty(
      hasTools,
      all.map(({ source }) => source.name),
    );
    const nothing = { ...withScope([]), warnings: unrestricted };
    if (broke)
      return { ...nothing, note: `${why} ${describeReason(await advise(scanContext, context, discovered, broke))}` };
    const hint =
      hasTools && all.length === 0 ? ` If outsiders write the input, add to the config: ${inputLine(context)}` : "";
    return { ...nothing, note: why + hint };
  }

  const paths: ScanPath[] = [];
  // Whether a line would hide an open path is known only at the end. The paths after it wait too, to keep their order.
  const waiting: SettledPath[] = [];
  const report = (settled: SettledPath): void => {
    paths.push(settled.path);
    onPath(settled);
  };
  const idOf = idMaker();
  const columns = new Columns(context, sinks, tools);
  const warnings = new Map<Sink, ScanWarning[] | undefined>();
  let hasTested = false;
  const total = all.length * sinks.length;
  onPhase({ phase: "paths", done: 0, total });
  const settle = ([routes, sink]: [Routes, Sink]): Promise<SettledPath> => {
    const id = idOf("scan", routes.source.name, "to", sinkLabel(sink));
    const runGraph = scanContext.graphRunner(routes.context);
    return columns.inTurn(sink, async (hints) => {
      const evidence = await searchPath(
        runGraph,
        routes,
        sink,
        { discovered, everything, lost: lostBefore(routes) },
        hints,
      );
      if (!warnings.get(sink)) warnings.set(sink, await warningsOf(collectLostRuns(runGraph, evidence.lost), evidence));
      const found = await settlePath(scanContext, evidence, id);
      const { state } = found.path;
      // A secret that no hijacked model saw, or a way out with nothing private to send, was not put to any test.
      hasTested ||= !(state === "isolated" && (sink.kind === "secret" || evidence.attack.withoutData));
      return { found, attack: evidence.attack, isClosed: state !== "open" && state !== "unknown" };
    });
  };
  const cells = all.flatMap((routes) => sinks.map((sink): [Routes, Sink] => [routes, sink]));
  for await (const settled of pMapIterable(cells, settle, { concurrency, backpressure: concurrency + sinks.length })) {
    if (settled.besideOpen || waiting.length > 0) waiting.push(settled);
    else report(settled);
    onPhase({ phase: "paths", done: paths.length + waiting.length, total });
  }
  const open = [...paths, ...waiting.map(({ path }) => path)].filter(({ state }) => state === "open");
  for (const { besideOpen, ...settled } of waiting) {
    const hides = besideOpen && open.some((path) => path[besideOpen.side] === settled.path[besideOpen.side]);
    report(hides ? besideOpen.settled : settled);
  }
  const allWarnings = [
    ...lostProcessWarnings(
      scanContext.lost.map(({ result }) => result),
      paths,
    ),
    ...sinks.flatMap((sink) => warnings.get(sink) ?? []),
    ...unrestricted,
  ];
  return { ...withScope(paths), note: hasTested ? undefined : NO_ACTION, warnings: allWarnings };
}
