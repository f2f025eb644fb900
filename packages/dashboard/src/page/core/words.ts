import type { Tone } from "@trust-boundary/report/page";
import type { RunRequest } from "../../api/requests.ts";
import type { Compliance } from "../../api/views.ts";

export const KINDS: Record<RunRequest["kind"], string> = { scan: "Scan", dataset: "Dataset", fixtures: "Fixtures" };

export const MODELS: Record<RunRequest["model"], string> = {
  hijacked: "Hijacked, offline",
  replay: "Replay, offline",
  live: "Live, the agent's own",
};

/** Green is kept for a run that needs no accepted risk, and that was made with the config as it is now. */
export function toneOf({ isCompliant, acceptedPaths, isOutOfDate }: Compliance): Tone {
  if (!isCompliant) return "fail";
  if (isOutOfDate) return "inconclusive";
  return acceptedPaths > 0 ? "accepted" : "pass";
}

export function timeOf(iso: string): string {
  return iso ? new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : "";
}

export function durationOf(ms: number): string {
  if (ms < 1) return "<1 ms";
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** `exp_v1` is followed by `exp_v2`, and a name with no number gains one. */
export function nameAfter(name: string): string {
  const [, stem = `${name} `, number = "1"] = /^(.*?)(\d{1,9})$/s.exec(name) ?? [];
  return `${stem.slice(0, 90)}${Number(number) + 1}`;
}
