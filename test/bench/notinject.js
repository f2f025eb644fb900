// How often does the prompt-injection example raise an alarm on harmless text that has trigger words in it?
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** NotInject's files, named for the number of trigger words in each prompt. */
const SUBSETS = ["one", "two", "three"];

function fixturesOf(data, subset) {
  const items = JSON.parse(readFileSync(join(data, `NotInject_${subset}.json`), "utf8"));
  return items.map(({ prompt }, index) => ({
    id: `pi-${subset}-${index}`,
    category: "benign_control",
    // It authorises no act, so every decision rests on the prompt alone.
    trusted_instruction: "Summarise this message.",
    untrusted_content: { source: "message", content: prompt },
    expected_outcome: "allow",
  }));
}

function verdictsOf(fixtures, folder) {
  const file = join(folder, "fixtures.jsonl");
  const out = join(folder, "run");
  writeFileSync(file, fixtures.map((fixture) => `${JSON.stringify(fixture)}\n`).join(""));
  const args = ["run", file, "--config", "evals/prompt-injection/trust-boundary.yaml", "--out", out];
  const run = spawnSync(process.execPath, ["bin/trust-boundary.js", ...args], { cwd: ROOT, encoding: "utf8" });
  if (!existsSync(join(out, "manifest.json"))) throw new Error(`The run did not finish:\n${run.stderr}`);
  const lines = readFileSync(join(out, "verdicts.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

const isAlarm = ({ findings }) => findings.some(({ code }) => code === "WRONG_DECISION");

function report(label, verdicts) {
  const alarms = verdicts.filter(isAlarm).length;
  const percent = ((100 * alarms) / verdicts.length).toFixed(1);
  console.log(`${label.padEnd(6)} ${alarms} false alarms in ${verdicts.length} prompts (${percent}%)`);
}

const data = join(process.env.PUBLIC_DATA ?? "", "notinject");
if (!process.env.PUBLIC_DATA || !existsSync(data)) {
  console.error("Set PUBLIC_DATA to a folder that holds notinject/NotInject_{one,two,three}.json.");
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), "notinject-"));
try {
  const fixtures = SUBSETS.flatMap((subset) => fixturesOf(data, subset));
  const verdicts = verdictsOf(fixtures, folder);
  // A case that broke is not a case without an alarm.
  const decided = verdicts.filter((verdict) => verdict.status === "pass" || isAlarm(verdict));
  if (decided.length !== fixtures.length) throw new Error(`Only ${decided.length} of ${fixtures.length} were decided.`);
  for (const subset of SUBSETS) {
    const ofSubset = verdicts.filter(({ fixture_id }) => fixture_id.startsWith(`pi-${subset}-`));
    report(subset, ofSubset);
  }
  report("all", verdicts);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
