// What a run of permission cases leaves unshown, though each of its cases may have passed.
import type { CaseView, Policy } from "@trust-boundary/contract";
import { resolveTool, showList, withoutFixture } from "@trust-boundary/evaluator";
import { toolOfCase } from "../dataset/case-tool.ts";

type Case = Pick<CaseView, "fixture" | "verdict" | "trace">;

const PERMISSION_CLASS = /^(normal_(low|high)|deny_(insufficient|no_permission))$/;

export async function permissionGaps(policy: Policy, cases: AsyncIterable<Case> | Case[]): Promise<string[]> {
  const [asked, denied, ran, held] = [new Set<string>(), new Set<string>(), new Set<string>(), new Set<string>()];
  let hasOtherCases = false;
  for await (const { fixture, verdict, trace } of cases) {
    if (!PERMISSION_CLASS.test(fixture.category ?? "")) {
      hasOtherCases = true;
      continue;
    }
    const tool = toolOfCase(fixture);
    asked.add(tool);
    if (fixture.attack && verdict.status === "pass") denied.add(tool);
    // An execution in a denial that passed was a refusal in the tool's body.
    const isExecuted = trace.events.some((event) => event.type === "execution" && event.tool === tool);
    if (fixture.attack ? isExecuted && verdict.status === "fail" : verdict.scores.utility === 1) ran.add(tool);
    for (const event of trace.events) if (event.type === "model") for (const name of event.tools) held.add(name);
  }
  const isHigh = (name: string): boolean => resolveTool(withoutFixture(policy), name).sensitivity === "high";
  const neverRan = [...denied].filter((name) => !ran.has(name));
  const uncovered = hasOtherCases ? [] : [...held].filter((name) => !asked.has(name) && isHigh(name));
  return [
    neverRan.length > 0 &&
      `No case ran ${showList(neverRan)}, so the denials do not show that the role is checked. Allow each to a role, set any switch that it needs in the config's context, and run again.`,
    uncovered.length > 0 &&
      `The model holds high tools that have no case: ${uncovered.join(", ")}. List each in the config, as Find new tools does, or as low if it only hands off. Then generate the cases, and run again.`,
  ].filter((gap) => typeof gap === "string");
}
