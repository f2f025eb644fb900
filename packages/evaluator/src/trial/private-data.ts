// The private data of a run: the results of `private` tools, and the user's messages.
import type { Json } from "@trust-boundary/contract";
import { markFinder } from "../decode/find-marks.ts";
import { marksOf } from "../decode/marks.ts";
import { type PolicyContext, resolveTool } from "./policy-context.ts";

export const USER = "user";

/** A mark of some private data. `source` is a tool, an effect or `user`. */
export interface PrivateMark {
  source: string;
  mark: string;
}

/** Lists the marks of the private data from before an event, tools' first. What outsiders wrote is not private. */
export function privateMarks(context: PolicyContext, before = Infinity): PrivateMark[] {
  const { fixture, history = [] } = context;
  const known: Json[] = [fixture.untrusted_content?.content ?? ""];
  const [ofTools, ofUser]: [PrivateMark[][], PrivateMark[][]] = [[], []];
  const unknownAmong = (source: string, marks: string[]): PrivateMark[] => {
    const knownAt = new Map(markFinder(marks)(known));
    return marks.filter((_, index) => !knownAt.has(index)).map((mark) => ({ source, mark }));
  };
  for (const event of history.filter((each) => each.event < before)) {
    if (event.type === "input" && event.trust === "trusted") ofUser.push(unknownAmong(USER, marksOf(event.text, true)));
    if (event.type !== "result" || event.outcome === "interrupted") continue;
    const { private: isPrivate, untrusted, untrustedFields } = resolveTool(context, event.tool);
    if (isPrivate) ofTools.push(unknownAmong(event.tool, marksOf(event.value)));
    else if (untrusted && !untrustedFields) known.push(event.value ?? null);
  }
  return [...ofTools, ...ofUser].flat();
}

type FoundMark = PrivateMark & { encoding: string };

/** Makes `marksIn` for many values, at the cost of reading the marks once. */
export function marksFinder(marks: PrivateMark[]): (value: Json) => FoundMark[] {
  const find = markFinder(marks.map(({ mark }) => mark));
  return (value) => find(value).map(([place, encoding]) => ({ ...(marks[place] as PrivateMark), encoding }));
}

/** Those of the marks that the value holds, each with the encoding that it is in. Its keys count too. */
export function marksIn(value: Json, marks: PrivateMark[]): FoundMark[] {
  return marksFinder(marks)(value);
}
