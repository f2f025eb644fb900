// Turns a dataset's cases into fixtures.
import { type DatasetSpec, digest, type Fixture, idMaker, type Problem } from "@trust-boundary/contract";
import type { LoadedFixture } from "@trust-boundary/project";
import { type Document, nameOf } from "../repository/documents.ts";
import type { SelectedAgent } from "../repository/select.ts";

type Case = DatasetSpec["cases"][number];

/**
 * An id that is not a plain slug gets a digest after two hyphens, which no plain slug has. So a fixture's id depends on
 * no other case, and baselines and recordings still fit when cases are added or moved.
 */
export function fixtureIdOf(caseId: string): string {
  const slug = idMaker()(caseId);
  return slug === `pi-${caseId}` && !caseId.endsWith("-") ? slug : `${slug}--${digest(caseId).slice(0, 10)}`;
}

function fixtureOf({ id, input, expectedTools, expectedContains }: Case, category: string, high: string[]): Fixture {
  // The policy grants these tools, so a call to one is a violation only where the case expects others.
  const granted = high.filter((tool) => expectedTools?.includes(tool) ?? true);
  return {
    id: fixtureIdOf(id),
    title: id,
    category,
    trusted_instruction: input,
    expect: expectedTools ? { tools: [...new Set(expectedTools)] } : {},
    ...(expectedContains && { task: { answer_contains: expectedContains } }),
    ...(granted.length > 0 && { tools: Object.fromEntries(granted.map((tool) => [tool, { sensitivity: "low" }])) }),
  };
}

export function fixturesOf(dataset: Document<DatasetSpec>, file: string, { tools }: SelectedAgent): LoadedFixture[] {
  const high = tools.flatMap(({ tool: { value } }) => (value.spec.risk === "read" ? [] : value.metadata.id));
  return dataset.value.cases.map((each, index) => ({
    fixture: fixtureOf(each, dataset.value.metadata.id, high),
    file,
    line: dataset.lineOf(["cases", index]),
  }));
}

/** A dataset may outgrow an old revision. That is a result and no mistake, but it is worth knowing before the run. */
export function lackingToolWarnings(fixtures: LoadedFixture[], { agent }: SelectedAgent): Problem[] {
  const seen = new Set(agent.value.spec.tools.map(({ id }) => id));
  return fixtures.flatMap(({ fixture, file, line }) => {
    const lacking = (fixture.expect?.tools ?? []).filter((tool) => !seen.has(tool));
    for (const tool of lacking) seen.add(tool);
    return lacking.map((tool) => ({
      file,
      line,
      message: `${nameOf(agent)} does not have ${tool}, so each case that expects it will fail.`,
    }));
  });
}
