// Notices each graph that a route handler starts. Every way to run a graph goes through `Runnable.stream`.
import { classIn, type Exports } from "../core/copies.ts";
import { currentScope } from "../core/scope.ts";
import { intercept } from "../core/wrap.ts";

type Steps = AsyncIterable<unknown>;

/** Is given a graph as it starts, and returns its steps. `start` runs it with the options that it is given. */
export type GraphListener = (
  graph: object,
  input: unknown,
  options: object,
  start: (options: object) => Steps,
) => Steps;

const watched = new WeakSet<object>();
let listener: GraphListener | undefined;

export function listenForGraphs(next: GraphListener | undefined): void {
  listener = next;
}

function watch(graph: object): void {
  watched.add(graph);
  intercept(graph, "_streamIterator", function (iterate, input, options) {
    const start = (given: unknown): Steps => iterate.call(this, input, given) as Steps;
    // A graph that a node starts is part of that node.
    return listener && currentScope().node === undefined
      ? listener(graph, input, options ?? {}, start)
      : start(options);
  });
}

export function observeGraphRuns(exports: Exports): void {
  intercept<object>(classIn({ exports }, "Runnable").prototype, "stream", function (stream, ...args) {
    if (listener && "lg_is_pregel" in this && !watched.has(this)) watch(this);
    return stream.apply(this, args);
  });
}
