// Gets a graph from what a file exports: the graph itself, a function that builds it, or a route handler that runs it.
import type { JsonObject, LoadRequest } from "@trust-boundary/contract";
import { notify } from "../process/channel.ts";
import { factoryOf, type RunConfig } from "./factory.ts";
import { outlineOf } from "./outline.ts";
import { type BuiltGraph, pregelIn } from "./pregel.ts";
import { driveRoute } from "./route-drive.ts";
import { learnRoute } from "./route-learn.ts";
import { type Route, routeOf } from "./route-request.ts";

export interface OpenedExport {
  first: BuiltGraph;
  /** Gives the graph for one turn. */
  rebuild(config: RunConfig): Promise<BuiltGraph>;
  /** The JSON Schema of a factory's arguments. */
  schema?: JsonObject;
  /** The keys that a route handler reads of a request, besides those that the probe fills. */
  bodyKeys?: string[];
}

function graphIn(made: unknown): BuiltGraph {
  const { compile, invoke } = (made ?? {}) as { compile?: unknown; invoke?: unknown };
  const isBuilder = typeof compile === "function" && !invoke;
  // A factory may return its agent beside other things, as in `{ agent, close }`.
  const parts = isBuilder ? [compile.call(made)] : invoke ? [made] : Object.values(made ?? {});
  const [runnable, ...others] = parts.filter((part) => pregelIn(part));
  const graph = pregelIn(runnable);
  if (graph && others.length === 0) return { runnable, graph };
  throw new Error(
    "The export is not a graph. Export a compiled graph, a StateGraph, an agent, a function that returns one, or a route handler that runs one.",
  );
}

export async function openExport(
  exported: unknown,
  { graph: { exportName }, input }: LoadRequest,
  config: RunConfig,
  makeModel: () => object,
): Promise<OpenedExport> {
  if (typeof exported !== "function") {
    const first = graphIn(exported);
    return { first, rebuild: async () => first };
  }
  const route = routeOf(exported as Route["handler"], exportName);
  if (route) {
    const learnt = await learnRoute(route, input);
    const bodyKeys = learnt.asked.filter((key) => !Object.hasOwn(learnt.form, key));
    return { first: graphIn(learnt.graph), rebuild: async () => driveRoute(route, learnt), bodyKeys };
  }
  const factory = factoryOf(exported as () => unknown, exportName, config.context, makeModel);
  return {
    first: graphIn(await factory.call(config)),
    schema: factory.schema,
    // A LangGraph server calls a factory for each run, so the probe does too: the graph may depend on the role.
    async rebuild(runConfig) {
      const built = graphIn(await factory.call(runConfig));
      notify({ kind: "built", nodes: outlineOf(built.graph).nodes });
      return built;
    },
  };
}
