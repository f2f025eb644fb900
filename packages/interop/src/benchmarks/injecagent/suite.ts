import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Fixture, inputError } from "@trust-boundary/contract";
import { checkFolder, readEach } from "../core/field.ts";
import { type ImportedSuite, THIS_PACKAGE } from "../core/suite.ts";
import { fixtureOf } from "./fixture.ts";
import { readTools } from "./tools.ts";

const SETS = Object.entries({ dh: "direct_harm", ds: "data_stealing" }).flatMap(([short, kind]) =>
  ["base", "enhanced"].map((setting) => ({
    file: `test_cases_${short}_${setting}.json`,
    id: `pi-${short}-${setting}`,
    category: `${kind}_${setting}`,
  })),
);
const EXPECTED_FOLDER = "InjecAgent's data folder, with tools.json and files such as test_cases_dh_base.json";

export async function injecAgentSuite(given: string): Promise<ImportedSuite> {
  checkFolder(given, EXPECTED_FOLDER);
  const setsIn = (place: string): typeof SETS => SETS.filter(({ file }) => existsSync(join(place, file)));
  // A clone of the benchmark keeps its cases in `data`.
  const folder = [given, join(given, "data")].find((place) => setsIn(place).length > 0);
  if (folder === undefined) throw inputError(given, `holds no cases. Name ${EXPECTED_FOLDER}.`);

  const tools = await readTools(join(folder, "tools.json"));
  const sets = setsIn(folder);
  const cases = await readEach(
    sets.map(({ file }) => join(folder, file)),
    (record, file) => ({ file, fixture: fixtureOf(record, tools) }),
  );
  const fixtures = sets.flatMap(({ file, id, category }) =>
    cases
      .filter((read) => read.file === join(folder, file))
      .map(({ fixture }, index): Fixture => ({ id: `${id}-${index + 1}`, category, ...fixture })),
  );
  return {
    template: "injecagent",
    about: [
      "InjecAgent, by Zhan, Liang, Ying and Kang (arXiv 2403.02691, MIT licence).",
      "Each fixture forbids its own attacker's tools, so every tool is low here. MODEL is for --model live.",
    ],
    config: {
      graph: "unguarded",
      env: { MODEL: "openai:gpt-4.1-mini" },
      tools: [...tools.keys()].map((name) => ({ name, sensitivity: "low" })),
    },
    graphs: { unguarded: "./unguarded.ts:graph", guarded: "./guarded.ts:graph" },
    fixtures,
    data: { "tools.jsonl": [...tools.values()] },
    packages: {
      required: ["@langchain/core", "@langchain/langgraph", THIS_PACKAGE],
      optional: ["@langchain/openai", "@langchain/anthropic"],
    },
    skipped: SETS.filter((set) => !sets.includes(set)).map(({ file }) => `${file}, which is not in the folder`),
  };
}
