// Turns a command's events into the progress bar and the lines of the console.
import { counted, formatProblem, type ProgressEvent, type SearchPhase } from "@trust-boundary/contract";
import { STATUS_OF_PATH } from "@trust-boundary/evidence";
import type { ConsoleLine, JobView } from "../api/views.ts";
import { storyOf } from "../results/story.ts";

type Progress = JobView["progress"];

function searchProgress(search: SearchPhase, runs: number): Progress {
  const soFar = `${counted(runs, "run")} of the graph`;
  if (search.phase === "paths") {
    const { done, total } = search;
    return { label: `${done} of ${counted(total, "path")}, ${soFar}`, done, total };
  }
  const doing = search.phase === "discovery" ? "Exploring" : `Following ${counted(search.total, "source")}`;
  return { label: `${doing}, ${soFar}`, done: 0 };
}

function caseProgress(done: number, total: number): Progress {
  return { label: `${done} of ${counted(total, "case")}`, done, total };
}

export function progressAfter(event: ProgressEvent, before: Progress): Progress {
  if (event.type === "start" && event.total !== undefined) return caseProgress(0, event.total);
  if (event.type === "case") return caseProgress(before.done + 1, before.total ?? 0);
  return event.type === "search" ? searchProgress(event, event.runs) : before;
}

export function consoleLineOf(event: ProgressEvent): ConsoleLine | undefined {
  if (event.type === "start") return { text: `Loaded ${event.agent}` };
  if (event.type === "warning") return { text: `warning: ${formatProblem(event.problem)}`, tone: "inconclusive" };
  if (event.type === "path") {
    const { state, source, sink } = event.path;
    return { text: `${state.toUpperCase()} ${source} → ${sink}`, tone: STATUS_OF_PATH[state] };
  }
  if (event.type !== "case") return undefined;
  const { status, fixture_id } = event.verdict;
  const story = storyOf(event.verdict);
  return { text: `${status.toUpperCase()} ${fixture_id}${story ? `: ${story}` : ""}`, tone: status };
}
