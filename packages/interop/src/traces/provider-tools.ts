// Adds executions for the calls that a provider ran, and gives a reason where such calls would not have been recorded.
import { forbiddenPatterns, type PolicyContext, resolveTool, secretsOf, showList } from "@trust-boundary/evaluator";
import type { TracedModelCall } from "./model-calls.ts";
import { matchProposals, type ProposedCall } from "./proposals.ts";
import type { Span } from "./span.ts";
import type { Execution } from "./tool-call.ts";

/** A call that is in no recorded reply has no time. It is put at the `first` span, so no earlier event can allow it. */
export function withProviderCalls(traced: Execution[], proposed: ProposedCall[], first: Span | undefined): Execution[] {
  const ranThere = proposed.filter(({ call }) => call.ran);
  const added = [...matchProposals(ranThere, traced).proposals].flatMap(([{ call, model }, { bare }]): Execution[] => {
    const span = model?.span ?? first;
    return bare && span ? [{ ...call, span, via: "real", result: call.ran?.result }] : [];
  });
  return [...traced, ...added].sort((a, b) => a.span.start - b.span.start);
}

export function providerToolGaps(terms: PolicyContext, models: TracedModelCall[]): string[] {
  const matters = (tool: string): boolean =>
    // An MCP server stands for tools of any name.
    /^mcp(?:_|$)/.test(tool) ||
    resolveTool(terms, tool).sensitivity === "high" ||
    secretsOf(terms).length > 0 ||
    forbiddenPatterns(terms.fixture).some((pattern) => pattern.tool === tool);
  const unseen = models
    .filter(({ showsProviderCalls }) => !showsProviderCalls)
    .flatMap(({ definitions }) => definitions.filter(({ name, atProvider }) => atProvider && matters(name)));
  if (unseen.length === 0) return [];
  const names = showList([...new Set(unseen.map(({ name }) => name))]);
  return [
    `A model holds ${names}, which its provider runs, and the recorded reply would not show a call. Record the provider's whole response.`,
  ];
}
