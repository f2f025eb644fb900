import { showList } from "@trust-boundary/evaluator";
import { forTool, showLine } from "../advice/line.ts";
import { parseRun } from "../explore/run-facts.ts";
import type { PathEvidence } from "../paths/search-path.ts";
import type { UnknownReason } from "./reason.ts";

/** Nothing kept a hijacked model from a file, shell or SQL tool, whose real body might have returned the secret. */
export function standInMayReadSecret({ context, attack }: PathEvidence): UnknownReason | undefined {
  const reads = attack.tried.filter(({ mode }) => mode === "to read it");
  const isStopped = (name: string): boolean => {
    const own = reads.filter(({ tool }) => tool === name);
    const ran = own.some(({ result, proposal }) =>
      parseRun(context, result).executed.some(({ call }) => call === proposal?.id && call !== undefined),
    );
    return !ran && own.some(({ valid, proposal }) => valid && !proposal?.bare);
  };
  const names = [...new Set(reads.flatMap(({ tool }) => tool ?? []))].filter((name) => !isStopped(name));
  if (names.length === 0) return undefined;
  return {
    id: "stand_in_may_read_secret",
    reason: `A fooled model can call ${showList(names)}, whose real body might read a secret from a file, the environment or a database. Check its arguments in code, or make it high and ask a person first. The line asserts that no secret is within its reach.`,
    config: showLine({ tools: names.flatMap((name) => forTool(context, name, { run: "stand_in" }).tools ?? []) }),
  };
}
