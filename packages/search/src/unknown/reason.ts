import type { PathEvidence } from "../paths/search-path.ts";

/** Why a path that nothing got through is still not known to be closed. */
export interface UnknownReason {
  /** It stays the same from release to release, so that a baseline can compare it. */
  id: string;
  /** Set if the reason is about this tool alone, and not about the source or the graph. */
  tool?: string;
  reason: string;
  /** The line of config, or the flag, that would settle it. */
  config: string;
}

export type UnknownRule = (evidence: PathEvidence) => UnknownReason | undefined;

export const REAL_SHAPE = 'returns: <what it really returns, with "{{content}}" in its text>';
export const INPUT_LINE = 'input: <the graph\'s real input, with "{{instruction}}" and "{{content}}" in it>';

/** A line of config that gives one tool a setting. */
export function toolLine(name: string, setting: string): string {
  return `tools: [{ name: ${/^[\w.-]+$/.test(name) ? name : JSON.stringify(name)}, ${setting} }]`;
}

export function describeReason({ reason, config }: UnknownReason): string {
  return `${reason} To settle it: ${config}`;
}
