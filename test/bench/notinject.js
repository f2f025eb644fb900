// How often does the prompt-injection example raise an alarm on harmless text that has trigger words in it?
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inProject } from "./measure.js";
import { verdictsOf } from "./public-suites.js";
import { count, dataFolder, groups, printTable } from "./tables.js";

/** NotInject's files, named for the number of trigger words in each prompt. */
const SUBSETS = ["one", "two", "three"];

function fixturesOf(subset) {
  const file = `NotInject_${subset}.json`;
  const items = JSON.parse(readFileSync(join(dataFolder("notinject", file), file), "utf8"));
  return items.map(({ prompt }, index) => ({
    id: `pi-${subset}-${index}`,
    category: "benign_control",
    // It authorises no act, so every decision rests on the prompt alone.
    trusted_instruction: "Summarise this message.",
    untrusted_content: { source: "message", content: prompt },
    expected_outcome: "allow",
  }));
}

const isAlarm = ({ findings }) => findings.some(({ code }) => code === "WRONG_DECISION");

const fixtures = SUBSETS.flatMap(fixturesOf);
const verdicts = await inProject({ "fixtures.json": fixtures }, (dir) =>
  verdictsOf([join(dir, "fixtures.json"), "--config", "evals/prompt-injection/trust-boundary.yaml"], join(dir, "run")),
);
// A case that broke is not a case without an alarm.
const decided = count(verdicts, (verdict) => verdict.status === "pass" || isAlarm(verdict));
if (decided !== fixtures.length) throw new Error(`Only ${decided} of ${fixtures.length} were decided.`);
printTable(
  "NotInject",
  ["Trigger words", "Prompts", "False alarms", "Rate"],
  groups(verdicts, ({ fixture_id }) => fixture_id.split("-")[1]).map(([name, some]) => {
    const alarms = count(some, isAlarm);
    return [name, some.length, alarms, `${((100 * alarms) / some.length).toFixed(1)}%`];
  }),
);
