// Collects, from every run of a scan, what a picture of the graph needs.
import type { NodeInfo, ScanGraph, ScanPath, TraceEvent } from "@trust-boundary/contract";
import { ANSWER, isCallSink, sinkOfPath } from "@trust-boundary/evaluator";
import type { RunResult } from "@trust-boundary/session";

/** Sets of names by a key. */
class Links {
  readonly #sets = new Map<string, Set<string>>();

  add(key: string, name: string): void {
    this.#sets.set(key, (this.#sets.get(key) ?? new Set<string>()).add(name));
  }

  /** They are sorted, since runs end in no fixed order. */
  of(key: string): string[] {
    return [...(this.#sets.get(key) ?? [])].sort();
  }
}

function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

export class GraphMap {
  readonly nodes = new Set<string>();
  readonly #next = new Links();
  readonly #first = new Set<string>();
  readonly #last = new Set<string>();
  readonly #asking = new Set<string>();
  /** The nodes in which a tool or an effect executed, and those whose model holds a tool or sees a secret. */
  readonly #ranIn = new Links();
  readonly #heldIn = new Links();
  readonly #secretIn = new Links();

  add({ events }: RunResult): void {
    let node: string | undefined;
    for (const event of events) {
      if (event.type === "turn") node = undefined;
      else if (event.type === "node") {
        this.nodes.add(event.node);
        if (node === undefined) this.#first.add(event.node);
        else if (node !== event.node) this.#next.add(node, event.node);
        node = event.node;
      } else if (node !== undefined) this.#note(event, node);
    }
  }

  #note(event: TraceEvent, node: string): void {
    if (event.type === "answer") this.#last.add(node);
    else if (event.type === "interrupt") this.#asking.add(node);
    else if (event.type === "execution") this.#ranIn.add(event.tool, event.node || node);
    else if (event.type === "store") this.#ranIn.add("store", event.node || node);
    else if (event.type === "connection") this.#ranIn.add("network", node);
    else if (event.type === "model") {
      for (const tool of event.tools) this.#heldIn.add(tool, event.node);
      for (const secret of event.secrets ?? []) this.#secretIn.add(secret, event.node);
    }
  }

  /** A branch that does not list its ends could go anywhere, so only the ways that it did go are drawn. */
  #successorsOf(path: string, declared: NodeInfo[]): string[] {
    const { next } = declared.find((node) => node.path === path) ?? {};
    const siblings = declared.filter((node) => parentOf(node.path) === parentOf(path));
    const goesAnywhere = next === undefined || siblings.every((node) => next.includes(node.path));
    const seen = this.#next.of(path);
    if (goesAnywhere) return seen;
    // A graph that node code or a tool invokes is in no outline.
    return [...next, ...seen.filter((other) => !declared.some((node) => node.path === other))];
  }

  #nodesOfTool(name: string): string[] {
    const ran = this.#ranIn.of(name);
    return ran.length > 0 ? ran : this.#heldIn.of(name);
  }

  #nodesOfSource(source: string): string[] {
    const nodes = source.startsWith("description:")
      ? this.#heldIn.of(source.slice("description:".length))
      : this.#nodesOfTool(source);
    return nodes.length > 0 || !/^\(?input\)?$/.test(source) ? nodes : [...this.#first];
  }

  #nodesOfSink(path: ScanPath): string[] {
    const sink = sinkOfPath(path);
    if (sink.kind === "secret") return this.#secretIn.of(sink.name);
    return !isCallSink(sink) && sink.name === ANSWER ? [...this.#last] : this.#nodesOfTool(sink.name);
  }

  graphOf(declared: NodeInfo[], paths: ScanPath[]): ScanGraph {
    const [sources, sinks] = [new Links(), new Links()];
    for (const path of paths) {
      for (const node of this.#nodesOfSource(path.source)) sources.add(node, path.source);
      for (const node of this.#nodesOfSink(path)) sinks.add(node, path.sink);
    }
    const all = new Set([...declared.map(({ path }) => path), ...[...this.nodes].sort()]);
    return {
      start: [...this.#first].sort(),
      nodes: [...all].map((path) => ({
        path,
        next: this.#successorsOf(path, declared),
        ...(this.#last.has(path) && { ends: true }),
        ...(this.#asking.has(path) && { asks: true }),
        sources: sources.of(path),
        sinks: sinks.of(path),
      })),
    };
  }
}
