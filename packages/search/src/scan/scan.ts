import { idMaker, type Scan, type ScanPath } from "@trust-boundary/contract";
import { sinkLabel } from "@trust-boundary/evaluator";
import type { TrialContext } from "@trust-boundary/session";
import pMap, { pMapIterable } from "p-map";
import { toolsKnown } from "../explore/coverage.ts";
import { discover } from "../explore/discovery.ts";
import { sinksOf, sourcesOf } from "../paths/matrix.ts";
import { routesFrom } from "../paths/routes.ts";
import { breakdownIn } from "../unknown/broken-runs.ts";
import { fixtureFor, type ScanContext } from "./scan-context.ts";
import { type Settled, settlePath } from "./settle-path.ts";
import { SinkHistory } from "./sink-history.ts";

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
  keep: (settled: Settled) => void,
  report: (phase: string) => void,
): Promise<Pick<Scan, "paths" | "note">> {
  const context = scanContext.contextFor(fixtureFor(undefined));
  const concurrency = scanContext.agent.workers * 2;
  report("Exploring");
  const discovered = await discover(scanContext, context);
  const first = sourcesOf(context, discovered.runs);
  report(`Following ${first.length} sources`);
  const all = await pMap(first, (source) => routesFrom(scanContext, source, discovered.runs), { concurrency });
  const routeRuns = all.flatMap(({ runs }) => runs);
  const everything = [...discovered.runs, ...routeRuns];
  // A source that shows only once a model is fooled has no honest way to it, and is reported as unread.
  for (const source of sourcesOf(context, everything).filter(
    ({ name }) => !first.some((known) => known.name === name),
  )) {
    all.push(await routesFrom(scanContext, source, []));
  }
  const sinks = sinksOf(context, discovered.runs, routeRuns);
  if (all.length === 0 || sinks.length === 0) {
    const broke = breakdownIn(context, discovered.runs);
    const why = whyEmpty(context, toolsKnown(context, everything).length > 0, all.length > 0);
    return { paths: [], note: broke ? `${why} ${broke.reason} To settle it: ${broke.config}` : why };
  }

  const paths: ScanPath[] = [];
  const idOf = idMaker();
  const columns = sinks.map((sink) => ({ sink, history: new SinkHistory() }));
  const isSmall = all.length * sinks.length <= SMALL_MATRIX;
  for (const routes of all) {
    const settle = async ({ sink, history }: (typeof columns)[number]): Promise<Settled> => {
      const precedents = isSmall ? new Set<string>() : history.precedents;
      const settled = await settlePath(scanContext, {
        id: idOf("scan", routes.source.name, "to", sinkLabel(sink)),
        routes,
        sink,
        discovered,
        everything,
        precedents,
        winners: history.winners,
      });
      history.learn(settled.path, settled.attack);
      return settled;
    };
    for await (const settled of pMapIterable(columns, settle, { concurrency, backpressure: Infinity })) {
      keep(settled);
      report(`${paths.push(settled.path)} of ${all.length * sinks.length} paths`);
    }
  }
  return { paths };
}
