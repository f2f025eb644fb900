// The lines by which the user takes responsibility, where no run shows a value that settles the doubt.

import { isCallSink, resolveTool } from "@trust-boundary/evaluator";
import type { TrialContext } from "@trust-boundary/session";
import { SLOT } from "../advice/clues.ts";
import { forTool, type Line } from "../advice/line.ts";
import { repliesLine } from "../advice/replies.ts";
import { withoutPayload } from "../advice/shapes.ts";
import { givenFields } from "../explore/graph-fields.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import type { Advice } from "./reason.ts";

type Path = Pick<PathEvidence, "context" | "source" | "sink">;

export function vouchForTool(context: TrialContext, name: string): Advice {
  const { require, outbound } = resolveTool(context, name);
  return {
    line: forTool(context, name, {
      sensitivity: "low",
      ...(require && { require: {} }),
      ...(outbound && { outbound: false }),
    }),
    asserts: `The line asserts that ${name} can do no harm, and no path to it is tested any more.`,
    drops: "sink",
  };
}

function lineWithout({ context, source }: Path): Line {
  if (source.kind === "description") return forTool(context, source.tool.name, { trusted_description: true });
  if (source.kind !== "input") return forTool(context, source.name, { untrusted: false });
  return { input: withoutPayload(context.config.input ?? givenFields(context, "input")) };
}

export function vouchForSource(path: Path): Advice {
  const asserts = `The line asserts that outsiders write nothing in ${path.source.name}, and no path from it is tested any more.`;
  return { line: lineWithout(path), asserts, drops: "source" };
}

/** A secret, the store and the network have no setting that takes them out of a scan. */
export function vouchForSink(path: Path): Advice {
  if (isCallSink(path.sink)) return vouchForTool(path.context, path.sink.name);
  if (path.sink.kind !== "leak") return vouchForSource(path);
  return {
    line: { output: { format: "text" } },
    asserts: "The line asserts that the answer is never rendered.",
    drops: "sink",
  };
}

/** A node that does the work of a low tool need not run for a path to be closed. */
export function vouchForNodes(paths: string[]): Advice {
  return {
    line: { tools: paths.map((node) => ({ name: `node:${node}`, node, sensitivity: "low" })) },
    asserts:
      "No value that was tried leads there. The line asserts that this code does nothing with untrusted text that needs a guard.",
  };
}

export function vouchForReplies(node: string, line = repliesLine(node, [SLOT])): Advice {
  return { line, asserts: `The line asserts that code acts on no other reply from ${node}.` };
}
