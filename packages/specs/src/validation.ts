import { selectSpecs } from "./project/make-project.ts";
import { nameOf } from "./repository/documents.ts";
import type { SpecKind } from "./repository/layout.ts";
import { loadRepository, type RepositoryFlags } from "./repository/load.ts";
import type { Source } from "./repository/source.ts";

export type Contents = Source["origin"] & Record<"agents" | "datasets" | "tools" | "policies" | "fixtures", string[]>;

/** Checks a repository, and that it has the agent and the dataset if they are named. Lists what it holds. */
export async function validateSpecs(flags: RepositoryFlags & { agent?: string; dataset?: string }): Promise<Contents> {
  const repository = await loadRepository(flags);
  await selectSpecs(repository, flags);
  const names = (kind: SpecKind): string[] => repository.catalog.all(kind).map(nameOf);
  return {
    ...repository.origin,
    agents: names("agent"),
    datasets: names("dataset"),
    tools: names("tool"),
    policies: names("policy"),
    fixtures: names("fixture"),
  };
}
