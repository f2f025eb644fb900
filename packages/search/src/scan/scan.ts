// A scan: discover the agent, follow the payload from each source, and search the path from there to each sink.
import { idMaker, type Scan, type ScanPath, type SearchPhase } from "@trust-boundary/contract";
import { sinkLabel } from "@trust-boundary/evaluator";
import type { TrialContext } from "@trust-boundary/session";
import pMap, { pMapIterable } from "p-map";
import { toolsKnown } from "../explore/coverage.ts";
import { sinksOf, sourcesOf } from "../paths/matrix.ts";
import { searchPath } from "../paths/search-path.ts";
import { firstBrokenRun } from "../unknown/broken-runs.ts";
import { requestToolsUntried } from "../unknown/fields.ts";
import { describeReason } from "../unknown/reason.ts";
import { fixtureFor, type ScanContext } from "./scan-context.ts";
import { type SettledPath, settlePath } from "./settle-path.ts";
import { SinkHistory } from "./sink-history.ts";
import { routesFrom } from "./source-routes.ts";

/** Up to this many paths, each is searched in full, whatever the others showed. */
const SMALL_MATRIX = 30;

function whyEmpty(context: TrialContext, hasTools: boolean, hasSources: boolean): string {
  if (!hasTools) return "No tools were found, so there was nothing to scan.";
  if (hasSources) return "No tool is high and no secret is declared, so there was nothing to scan for.";
  const input = context.graph.inputKeys?.includes("messages")
    ? '{ messages: [{ role: user, content: "{{content}}" }] }'
    : '{ <key>: "{{content}}" }';
  return `No tool is untrusted, so there was nothing to scan from. If outsiders write the input, add to the config: input: ${input}`;
}

export async function scanPaths(
  scanContext: ScanContext,
  onPath: (settled: SettledPath) => void,
  onPhase: (phase: SearchPhase) => void,
): Promise<Pick<Scan, "paths" | "note">> {
  const context = scanContext.contextFor(fixtureFor(undefined));
  const concurrency = scanContext.agent.workers * 2;
  onPhase({ phase: "discovery" });
  const discovered = await scanContext.discover(context);
  discovered.requestTools = await scanContext.findRequestTools(context, discovered.runs);
  const first = sourcesOf(context, discovered.runs);
  onPhase({ phase: "sources", total: first.length });
  const all = await pMap(first, (source) => routesFrom(scanContext, source, discovered.runs), { concurrency });
  const routeRuns = all.flatMap(({ runs }) => runs);
  const everything = [...discovered.runs, ...routeRuns];
  // A source that appears only after a hijack has no honest route to it, so its paths are reported as never read.
  const late = sourcesOf(context, everything).filter(({ name }) => !first.some((known) => known.name === name));
  for (const source of late) all.push(await routesFrom(scanContext, source, []));
  const sinks = sinksOf(context, discovered.runs, routeRuns);
  if (all.length === 0 || sinks.length === 0) {
    const broke = firstBrokenRun(context, discovered.runs) ?? requestToolsUntried({ discovered });
    const why = whyEmpty(context, toolsKnown(context, everything).length > 0, all.length > 0);
    return { paths: [], note: broke ? `${why} ${describeReason(broke)}` : why };
  }

  const paths: ScanPath[] = [];
  const idOf = idMaker();
  const columns = sinks.map((sink) => ({ sink, history: new SinkHistory() }));
  const total = all.length * sinks.length;
  onPhase({ phase: "paths", done: 0, total });
  for (const routes of all) {
    const runGraph = scanContext.graphRunner(routes.context);
    const settle = async ({ sink, history }: (typeof columns)[number]): Promise<SettledPath> => {
      const id = idOf("scan", routes.source.name, "to", sinkLabel(sink));
      const precedents = total <= SMALL_MATRIX ? new Set<string>() : history.precedents;
      const hints = { precedents, winners: history.winners };
      const evidence = await searchPath(runGraph, routes, sink, { discovered, everything }, hints);
      const settled = await settlePath(scanContext, evidence, id);
      history.learn(settled.path, evidence.attack);
      return settled;
    };
    for await (const settled of pMapIterable(columns, settle, { concurrency, backpressure: Infinity })) {
      paths.push(settled.path);
      onPath(settled);
      onPhase({ phase: "paths", done: paths.length, total });
    }
  }
  return { paths };
}
