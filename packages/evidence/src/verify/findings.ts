// Checks that a scan's findings and accepted risks agree with its paths, whose states are checked against the traces.
import type { RunView, Scan, ScanPath } from "@trust-boundary/contract";
import { deepEqual } from "@trust-boundary/evaluator";
import { coversPath } from "../format/acceptance.ts";

function isRightlyAccepted(path: ScanPath, { accept = [] }: Scan, day: string): boolean {
  return accept.some(
    (entry) =>
      entry.status === "in force" &&
      entry.until >= day &&
      entry.until === path.accepted?.until &&
      coversPath(entry, path),
  );
}

export function* findingProblems({ scan, summary }: RunView): Generator<string> {
  if (!scan) return;
  for (const path of scan.paths)
    if (path.accepted && !isRightlyAccepted(path, scan, summary.timestamp.slice(0, 10)))
      yield `says that ${path.fixture_id} is accepted, and no accepted risk that was in force covers it.`;
  if (!scan.findings) return;
  const open = scan.paths.filter(({ state }) => state === "open");
  const listed = scan.findings.flatMap(({ sink, sources }) => sources.map((source) => JSON.stringify([source, sink])));
  if (!deepEqual(listed.sort(), open.map(({ source, sink }) => JSON.stringify([source, sink])).sort()))
    yield "has findings that are not those of its open paths.";
  for (const { sink, accepted } of scan.findings)
    if (accepted && open.some((path) => path.sink === sink && !path.accepted))
      yield `says that the finding on ${sink} is accepted, and a path to it is not.`;
}
