// The warnings of a run, which every report repeats, since a pass may rest on less than it seems to.
import type { Problem, RunView, Summary } from "@trust-boundary/contract";
import { pluginWarnings } from "./causes.ts";

export type Warning = [place: string, message: string];

function warningOf({ file, line, message }: Problem): Warning {
  return [line === undefined ? file : `${file}:${line}`, message];
}

/** Those about the config and the fixtures. */
export function inputWarnings({ warnings = [] }: Summary): Warning[] {
  return warnings.map(warningOf);
}

/** Every warning, for a report that has one place for them all. */
export function warningLines({ summary, scan }: RunView): string[] {
  return [
    ...inputWarnings(summary),
    ...(scan?.warnings ?? []).map(({ sink, message }) => [sink, message]),
    ...pluginWarnings(summary).map(warningOf),
  ].map((parts) => parts.join(": "));
}
