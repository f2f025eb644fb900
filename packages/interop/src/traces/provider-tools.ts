// What a provider's tools add to a trace: executions that have no span, and doubt where they would not show.
import { forbiddenPatterns, resolveTool, secretsOf, showList, type Terms } from "@trust-boundary/evaluator";
import type { Execution } from "./executions.ts";
import type { ModelCall } from "./model-calls.ts";
import { type Proposed, tieUp } from "./proposals.ts";
import type { Span } from "./span.ts";

/** A call that no reply holds has no time, and is put at `first`, where nothing earlier can excuse it. */
export function withProviderCalls(traced: Execution[], proposed: Proposed[], first: Span | undefined): Execution[] {
  const ranThere = proposed.filter(({ call }) => call.ran);
  const added = [...tieUp(ranThere, traced).proposals].flatMap(([{ call, model }, { bare }]): Execution[] => {
    const span = model?.span ?? first;
    return bare && span ? [{ ...call, span, via: "real", result: call.ran?.result }] : [];
  });
  return [...traced, ...added].sort((a, b) => a.span.start - b.span.start);
}

export function unseenProviderTools(terms: Terms, models: ModelCall[]): string[] {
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
