import type { ScanPath } from "@trust-boundary/contract";
import { portablePath } from "../init/installed-package.ts";
import type { SourcePlaces } from "./locate.ts";

const MAX_LINE_LENGTH = 160;

/**
 * Quotes the source at each place that stopped attempts, since the probe saw only compiled code. For a guard in an
 * installed package, it adds the project's line that sets up that node.
 */
export function withSourceLines(paths: ScanPath[], places: SourcePlaces, root: string): ScanPath[] {
  const lines = new Map<string, string | undefined>();
  const lineOf = (node: string): string | undefined => {
    if (lines.has(node)) return lines.get(node);
    const place = places.ofNode(node);
    lines.set(node, place && `${portablePath(root, place.file)}:${place.line}`);
    return lines.get(node);
  };
  return paths.map((path) => {
    const { account } = path;
    const stopped = account?.stopped_at.map((place) => {
      if (place.at === undefined) return { ...place, node_at: lineOf(place.node) };
      const text = places.textAt(place.at);
      return text && text.length <= MAX_LINE_LENGTH ? { ...place, code: text } : place;
    });
    return account && stopped ? { ...path, account: { ...account, stopped_at: stopped } } : path;
  });
}
