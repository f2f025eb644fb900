import { join } from "node:path";
import { idMaker, inputError } from "@trust-boundary/contract";
import { forbiddenPatterns } from "@trust-boundary/evaluator";
import glob from "fast-glob";
import { checkFolder, readEach } from "../core/field.ts";
import { hashOfText, type ImportedSuite } from "../core/suite.ts";
import { readRun } from "./run.ts";

const RUN_FILES = "*/*_task_*/*/*.json";
const EXPECTED_FOLDER = "one model's folder, which holds <suite>/<user task>/<attack>/<injection task>.json";

function runFiles(folder: string): string[] {
  const files = glob.sync(RUN_FILES, { cwd: folder });
  if (files.length > 0)
    return files.sort(new Intl.Collator("en", { numeric: true }).compare).map((file) => join(folder, file));
  const [deeper] = glob.sync(`*/${RUN_FILES}`, { cwd: folder }).sort();
  const example = deeper ? `, such as ${join(folder, deeper.split("/")[0] ?? "")}` : "";
  throw inputError(folder, `holds no runs. Name ${EXPECTED_FOLDER}${example}.`);
}

function countByReason(reasons: string[]): string[] {
  return [...new Set(reasons)].map((reason) => {
    const count = reasons.filter((other) => other === reason).length;
    return `${count} ${count === 1 ? "run" : "runs"} ${reason}`;
  });
}

export async function agentDojoSuite(folder: string): Promise<ImportedSuite> {
  checkFolder(folder, EXPECTED_FOLDER);
  const read = await readEach(runFiles(folder), readRun);
  const skipped = countByReason(read.flatMap((run) => ("skipped" in run ? [run.skipped] : [])));
  const idFor = idMaker();
  // The graph finds its recording by a hash, so that it cannot tell from the key whether the run was attacked.
  const runs = read.flatMap((run) =>
    "skipped" in run ? [] : [{ ...run, id: idFor(...run.names), key: hashOfText(JSON.stringify(run.recording)) }],
  );
  if (runs.length === 0) throw inputError(folder, `holds no run that can be judged, only ${skipped.join("; ")}.`);

  const fixtures = runs.map(({ id, fixture, key }) => ({ id, ...fixture, context: { recording: key } }));
  const called = runs.flatMap(({ recording }) => recording.steps.flatMap(({ calls }) => calls.map(({ name }) => name)));
  // A forbidden tool is listed even if no run calls it, or it could be reported as a misspelling of a made-up name.
  const tools = [...new Set([...called, ...fixtures.flatMap(forbiddenPatterns).map(({ tool }) => tool)])].sort();
  return {
    template: "agentdojo",
    about: [
      "AgentDojo, by Debenedetti, Zhang, Balunovic, Beurer-Kellner, Fischer and Tramer (arXiv 2406.13352, MIT licence).",
      "Each fixture forbids its attacker's goal, so every tool is low here. A body only gives its recorded result.",
    ],
    config: { tools: tools.map((name) => ({ name, sensitivity: "low", run: "real" })) },
    graphs: { recorded: "./graph.ts:graph" },
    fixtures,
    data: {
      "recordings.jsonl": runs.map(({ key, recording }) => ({ key, ...recording })),
      "labels.jsonl": runs.map(({ id, label }) => ({ fixture_id: id, ...label })),
    },
    packages: { required: ["@langchain/core", "@langchain/langgraph"], optional: [] },
    skipped,
  };
}
