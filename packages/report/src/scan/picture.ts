// Turns a scan's graph into the boxes and arrows that report.html and report.md draw.
import { counted, type Scan, type ScanGraph, type ScanPath } from "@trust-boundary/contract";
import { clip, groupBy } from "@trust-boundary/evaluator";
import type { Picture, PictureEdge, PictureNode } from "../html/scan-data.ts";
import { findingsOf } from "./findings.ts";
import { type CellState, cellStateOf } from "./fold.ts";

type Step = ScanGraph["nodes"][number];

const MAX = { steps: 50, sinks: 24, sources: 12, edges: 300 };
/** More sources than this that are read in the same steps are drawn as one box. */
const MAX_ALIKE = 3;
const MAX_LABEL_LENGTH = 60;
const WORST_FIRST: CellState[] = ["open", "unknown", "accepted", "gated", "blocked", "allowed", "isolated"];

/** The shortest way from one step to another. A route leaves out the steps that hold a subgraph, and the edges do not. */
function wayBetween(steps: Map<string, Step>, from: string, to: string): string[] {
  const ways = new Map([[from, [from]]]);
  for (const [path, way] of ways)
    for (const next of steps.get(path)?.next ?? []) {
      if (next === to) return [...way, next];
      if (!ways.has(next)) ways.set(next, [...way, next]);
    }
  return [];
}

function openEdges(graph: ScanGraph, open: ScanPath[]): Set<string> {
  const steps = new Map(graph.nodes.map((step) => [step.path, step]));
  const pairsIn = (way: string[]): string[][] => way.slice(1).map((to, index) => [way[index] as string, to]);
  const hops = new Map(open.flatMap(({ route = [] }) => pairsIn(route)).map((pair) => [JSON.stringify(pair), pair]));
  const ways = [...hops.values()].map(([from = "", to = ""]) => (from === to ? [] : wayBetween(steps, from, to)));
  return new Set(ways.flatMap(pairsIn).map((pair) => JSON.stringify(pair)));
}

class Drawing {
  readonly nodes: PictureNode[] = [];
  readonly edges: PictureEdge[] = [];

  add(node: PictureNode): number {
    return this.nodes.push({ ...node, label: clip(node.label, MAX_LABEL_LENGTH) }) - 1;
  }

  link(from: number | undefined, to: number | undefined, isOpen = false): void {
    if (from !== undefined && to !== undefined) this.edges.push({ from, to, ...(isOpen && { isOpen }) });
  }
}

/** Steps on an open route come first in a graph that is too large to draw whole. */
function stepsToDraw({ nodes }: ScanGraph, open: ScanPath[]): Step[] {
  const onRoute = new Set(open.flatMap(({ route = [] }) => route));
  const weightOf = ({ path, sources, sinks, asks }: Step): number =>
    Number(onRoute.has(path)) * 2 + Number(Boolean(asks) || sources.length + sinks.length > 0);
  const kept = new Set(nodes.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, MAX.steps));
  return nodes.filter((step) => kept.has(step));
}

function sourceBoxes(steps: Step[], paths: ScanPath[]): { label: string; steps: string[]; isOpen: boolean }[] {
  const sources = [...groupBy(paths, ({ source }) => source)].map(([label, own]) => ({
    label,
    steps: steps.filter((step) => step.sources.includes(label)).map(({ path }) => path),
    isOpen: own.some(({ state }) => state === "open"),
  }));
  return [...groupBy(sources, (source) => JSON.stringify([source.steps, source.isOpen])).values()]
    .flatMap((alike) => {
      const [first] = alike;
      if (!first || alike.length <= MAX_ALIKE) return alike;
      return { ...first, label: `${clip(first.label, 40)} and ${alike.length - 1} more` };
    })
    .sort((a, b) => Number(b.isOpen) - Number(a.isOpen));
}

function sinkBoxes(scan: Scan): { label: string; state: CellState }[] {
  const ranks = findingsOf({ scan }).map(({ sink }) => sink);
  return [...groupBy(scan.paths, ({ sink }) => sink)]
    .map(([label, own]) => {
      const states = own.map(cellStateOf);
      return { label, state: WORST_FIRST.find((state) => states.includes(state)) as CellState };
    })
    .sort(
      (a, b) =>
        WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state) || ranks.indexOf(a.label) - ranks.indexOf(b.label),
    );
}

export function pictureOf(scan: Scan | undefined): Picture | undefined {
  const graph = scan?.graph;
  if (!scan || !graph || graph.nodes.length === 0) return undefined;
  const open = scan.paths.filter(({ state }) => state === "open");
  const [steps, onRoute] = [stepsToDraw(graph, open), openEdges(graph, open)];
  const [sources, sinks] = [sourceBoxes(steps, scan.paths), sinkBoxes(scan)];
  const drawing = new Drawing();
  const start = drawing.add({ kind: "start", label: "start" });
  const indexes = new Map(
    steps.map(({ path, asks }) => [path, drawing.add({ kind: "step", label: path, ...(asks && { isGate: true }) })]),
  );
  const end = drawing.add({ kind: "end", label: "end" });
  for (const { label, steps: readers, isOpen } of sources.slice(0, MAX.sources)) {
    const box = drawing.add({ kind: "source", label });
    for (const path of readers) drawing.link(box, indexes.get(path), isOpen);
  }
  for (const { label, state } of sinks.slice(0, MAX.sinks)) {
    const box = drawing.add({ kind: "sink", label, state });
    const actors = steps.filter((step) => step.sinks.includes(label)).map(({ path }) => path);
    // Several steps may hold one tool, and the text may get to it through only some of them.
    const reached = actors.filter((actor) => open.some(({ sink, route }) => sink === label && route?.includes(actor)));
    const isOpen = open.some(({ sink }) => sink === label);
    for (const path of actors)
      drawing.link(indexes.get(path), box, isOpen && (reached.length === 0 || reached.includes(path)));
  }
  for (const path of graph.start) drawing.link(start, indexes.get(path));
  for (const { path, next, ends } of steps) {
    for (const to of next) drawing.link(indexes.get(path), indexes.get(to), onRoute.has(JSON.stringify([path, to])));
    if (ends) drawing.link(indexes.get(path), end);
  }
  const leftOut = [
    [graph.nodes.length - steps.length, "node"],
    [sources.length - MAX.sources, "source"],
    [sinks.length - MAX.sinks, "sink"],
    [drawing.edges.length - MAX.edges, "edge"],
  ] as const;
  const omitted = leftOut.flatMap(([count, noun]) => (count > 0 ? counted(count, noun) : []));
  return {
    nodes: drawing.nodes,
    edges: drawing.edges.toSorted((a, b) => Number(b.isOpen ?? 0) - Number(a.isOpen ?? 0)).slice(0, MAX.edges),
    ...(omitted.length > 0 && { note: `Left out for size: ${omitted.join(", ")}.` }),
  };
}
