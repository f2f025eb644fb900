// Finds the specs that --agent and --dataset name, in a repository that has passed its checks.
import {
  type AgentSpec,
  type DatasetSpec,
  inputError,
  type PolicySpec,
  type PromotedSpec,
  quote,
  type ToolFixtureSpec,
  type ToolSpec,
} from "@trust-boundary/contract";
import type { Catalog } from "./catalog.ts";
import type { Document } from "./documents.ts";
import { pathOf } from "./layout.ts";

export interface SelectedTool {
  tool: Document<ToolSpec>;
  fixture?: Document<ToolFixtureSpec>;
}

export interface SelectedAgent {
  agent: Document<AgentSpec>;
  policy: Document<PolicySpec>;
  tools: SelectedTool[];
  /** The pointer that chose the revision, if one did. */
  promoted?: Document<PromotedSpec>;
}

function mustFind<T>(catalog: Catalog, kind: "agent" | "dataset", id: string, number: number): Document<T> {
  const missing = catalog.whyMissing(kind, id, number);
  if (missing !== undefined) throw inputError(`--${kind}`, missing);
  return catalog.find(kind, id, number) as Document<T>;
}

function promotedOf(catalog: Catalog, id: string): Document<PromotedSpec> {
  const pointer = catalog.find("promoted", id);
  if (pointer) return pointer as Document<PromotedSpec>;
  const message = `there is no ${pathOf("promoted", id)}. Name a revision, as in ${id}@1.`;
  throw inputError("--agent", catalog.whyMissing("agent", id, "any") ?? message);
}

/** `name` is ID@N, or ID@promoted, or ID, which means the same. */
export function selectAgent(catalog: Catalog, name: string): SelectedAgent {
  const [, id, revision] = /^([^@]+)(?:@(?:promoted|(\d+)))?$/.exec(name) ?? [];
  if (id === undefined) throw inputError("--agent", `${quote(name)} is not ID@REVISION, ID@promoted or ID.`);
  const promoted = revision === undefined ? promotedOf(catalog, id) : undefined;
  const agent = mustFind<AgentSpec>(catalog, "agent", id, promoted?.value.revision ?? Number(revision));
  const { tools, policyProfile } = agent.value.spec;
  return {
    agent,
    promoted,
    policy: catalog.find("policy", policyProfile) as Document<PolicySpec>,
    tools: tools.map((entry) => {
      const tool = catalog.find("tool", entry.id, entry.version) as Document<ToolSpec>;
      const fixture = catalog.find("fixture", tool.value.spec.evaluation.fixture);
      return { tool, fixture: fixture as SelectedTool["fixture"] };
    }),
  };
}

export function selectDataset(catalog: Catalog, name: string): Document<DatasetSpec> {
  const [, id, version] = /^([^@]+)@(\d+)$/.exec(name) ?? [];
  if (id === undefined) throw inputError("--dataset", `${quote(name)} is not ID@VERSION. Write it like smoke@1.`);
  return mustFind(catalog, "dataset", id, Number(version));
}
