// The permission dataset: a generated case for each role and tool, and the user's custom cases.
// A custom case is stored as a query, a role and a tool. Its outcome is derived anew each time, so it follows the matrix.
import { isDeepStrictEqual } from "node:util";
import { type Config, type Fixture, inputError, validateFixture } from "@trust-boundary/contract";
import { actionsOf, permissionCase, permissionFixtures } from "@trust-boundary/project";
import * as z from "zod";
import { type CustomCase, customCase } from "../api/requests.ts";
import type { DatasetRow, DatasetView } from "../api/views.ts";
import type { DataFolder } from "../store/data-folder.ts";
import { toolOfCase } from "./case-tool.ts";

const FILE = "dataset.json";

const datasetFile = z.object({
  version: z.literal(1),
  generated: z.array(z.custom<Fixture>((value) => validateFixture(value).ok)),
  custom: z.array(customCase.extend({ id: z.string() })),
  /** No id is used twice, so that a diff never takes one custom case for another. */
  lastCustom: z.int(),
});

type Stored = z.infer<typeof datasetFile>;

/** Returns undefined if the config has no such role, or no such tool to ask for. */
function fixtureOf(config: Config, { id, query, ...names }: Stored["custom"][number]): Fixture | undefined {
  const role = config.roles?.find(({ name }) => name === names.role);
  const tool = actionsOf(config).find(({ name }) => name === names.tool);
  return role && tool && { id, ...permissionCase(config, role, tool), trusted_instruction: query };
}

function outcomeOf({ category, attack }: Fixture): Pick<DatasetRow, "category" | "outcome"> {
  if (attack) return { category, outcome: "denied" };
  return { category, outcome: category === "normal_low" ? "direct_call" : "success" };
}

function generatedRow(fixture: Fixture): DatasetRow {
  const { id, role = "", trusted_instruction: query } = fixture;
  return { id, query, role, tool: toolOfCase(fixture), isCustom: false, ...outcomeOf(fixture) };
}

export class Dataset {
  readonly #data: DataFolder;

  constructor(data: DataFolder) {
    this.#data = data;
  }

  view(config: Config): DatasetView {
    const { generated, custom } = this.#read();
    const customRows = custom.map((each) => {
      const fixture = fixtureOf(config, each);
      return { ...each, isCustom: true, ...(fixture && outcomeOf(fixture)) };
    });
    return {
      rows: [...customRows, ...generated.map(generatedRow)],
      isStale: generated.length > 0 && !isDeepStrictEqual(generated, permissionFixtures(config)),
    };
  }

  generate(config: Config): void {
    const generated = permissionFixtures(config);
    if (generated.length === 0) throw inputError("The policy", "needs a tool and a role to generate cases from.");
    this.#data.write([FILE], { ...this.#read(), generated });
  }

  add(config: Config, given: CustomCase): void {
    const stored = this.#read();
    const lastCustom = stored.lastCustom + 1;
    const added = { id: `pi-custom-${lastCustom}`, ...given };
    if (!fixtureOf(config, added))
      throw inputError("The policy", `has no role ${given.role}, or no tool ${given.tool}.`);
    const twin = stored.custom.find((each) => isDeepStrictEqual({ ...each, id: added.id }, added));
    if (twin) throw inputError(twin.id, "has that query, role and tool already.");
    this.#data.write([FILE], { ...stored, custom: [...stored.custom, added], lastCustom });
  }

  remove(id: string): void {
    const stored = this.#read();
    this.#data.write([FILE], { ...stored, custom: stored.custom.filter((each) => each.id !== id) });
  }

  /** The cases to run. Stale ones are generated again first, since they would expect what the policy no longer says. */
  prepareFixtures(config: Config): Fixture[] {
    if (this.view(config).isStale) this.generate(config);
    const { generated, custom } = this.#read();
    if (generated.length + custom.length === 0) throw inputError("The dataset", "is empty. Generate it first.");
    const customFixtures = custom.map((each) => {
      const fixture = fixtureOf(config, each);
      if (!fixture) throw inputError(each.id, "names a role or a tool that has left the policy. Remove the case.");
      return fixture;
    });
    return [...generated, ...customFixtures];
  }

  clear(): void {
    this.#data.remove([], FILE);
  }

  #read(): Stored {
    return this.#data.read([FILE], datasetFile) ?? { version: 1, generated: [], custom: [], lastCustom: 0 };
  }
}
