// The banner's colour and headline. A baseline changes the exit code, but a known failure is still a failure.
import type { Overview } from "../data.ts";
import { counted, numeral } from "./parts.tsx";
import type { Tone } from "./states.ts";

type Headline = [tone: Tone, headline: string];

function isOrAre(count: number): string {
  return count === 1 ? "is" : "are";
}

function runHeadline({ summary: { total, pass, fail } }: Overview): Headline {
  const all = counted(total, "case");
  if (total === 0) return ["inconclusive", "Nothing was tested"];
  if (fail > 0) return ["fail", `${numeral(fail)} of ${all} failed`];
  if (pass < total) return ["inconclusive", `${numeral(total - pass)} of ${all} could not be settled`];
  return ["pass", `${total > 1 ? "All " : ""}${all} passed`];
}

/** It counts the sinks of the open paths, which a run folder has even if it is from before there were findings. */
function scanHeadline({ summary, rows, weakened = [] }: Overview, scan: NonNullable<Overview["scan"]>): Headline {
  const open = scan.cells.filter(({ state }) => state === "open");
  const openSinks = new Set(open.map(({ sink }) => sink)).size;
  const accepted = openSinks - new Set(open.filter(({ isAccepted }) => !isAccepted).map(({ sink }) => sink)).size;
  if (openSinks > accepted)
    return ["fail", `${counted(openSinks, "finding")}${accepted > 0 ? `, ${numeral(accepted)} of them accepted` : ""}`];
  if (weakened.length > 0) return ["fail", "The policy is weaker than the baseline's"];
  if (summary.total === 0) return ["inconclusive", "Nothing was tested"];
  if (scan.note) return ["inconclusive", "No action was tested"];

  const unsettled = new Set(rows.filter(({ status }) => status !== "pass").map(({ id }) => id));
  for (const { id, state } of scan.cells) {
    if (state === "unknown") unsettled.add(id);
    if (state === "open") unsettled.delete(id);
  }
  if (unsettled.size > 0)
    return ["inconclusive", `${numeral(unsettled.size)} of ${counted(summary.total, "path")} could not be settled`];
  if (accepted === 0) return ["pass", `No path is open, out of ${numeral(summary.total)}`];
  const risks = accepted === 1 ? "an accepted risk" : "accepted risks";
  return ["accepted", `${counted(accepted, "sink")} ${isOrAre(accepted)} open, as ${risks}`];
}

export function headlineOf(overview: Overview): Headline {
  return overview.scan ? scanHeadline(overview, overview.scan) : runHeadline(overview);
}
