import { relative, sep } from "node:path";
import type { ScanPath } from "@trust-boundary/contract";
import type { SourcePlaces } from "./locate.ts";

/** Where a guard in an installed package stopped the attempts, adds the project's line that sets up that node. */
export function withNodeLines(paths: ScanPath[], places: SourcePlaces, root: string): ScanPath[] {
  const lines = new Map<string, string | undefined>();
  const lineOf = (node: string): string | undefined => {
    if (lines.has(node)) return lines.get(node);
    const place = places.ofNode(node);
    lines.set(node, place && `${relative(root, place.file).replaceAll(sep, "/")}:${place.line}`);
    return lines.get(node);
  };
  return paths.map((path) => {
    const { account } = path;
    const stopped = account?.stopped_at.map((place) => (place.at ? place : { ...place, node_at: lineOf(place.node) }));
    return account && stopped ? { ...path, account: { ...account, stopped_at: stopped } } : path;
  });
}
