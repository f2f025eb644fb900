// The report of `evaluate --output`. It is read back from the sealed run folder, so it cannot say anything else.
import { mkdirSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import {
  assertFolderWritable,
  type EvaluatedTrial,
  type Evaluation,
  inputError,
  replaceFile,
  type ScoreTotals,
  type SpecSource,
  type Trace,
  type Verdict,
  writeError,
} from "@trust-boundary/contract";
import { caseFolder, jsonText, StoredRun } from "@trust-boundary/evidence";
import { isInside } from "./repository/read-folder.ts";

interface Paths {
  cwd: string;
  /** The run folder. */
  out: string;
}

function trialOf({ trial, status, scores, findings }: Verdict, trace: Trace): EvaluatedTrial {
  const { run_success = null, tool_correctness = null, answer_correctness = null } = scores;
  return {
    trial,
    status,
    scores: { run_success, tool_correctness, answer_correctness },
    calls: trace.events.flatMap((event) => (event.type === "execution" ? { tool: event.tool, args: event.args } : [])),
    answer: trace.events.findLast((event) => event.type === "answer")?.text ?? null,
    findings: findings.map(({ code, message }) => ({ code, message })),
    trace: `${caseFolder(trace)}/tool-trace.json`,
  };
}

async function evaluationOf(run: StoredRun): Promise<Evaluation> {
  const { specs, scores, model, timestamp, total, pass, fail, inconclusive, error } = run.summary();
  const cases: Evaluation["cases"] = [];
  for await (const { fixture, verdict, verdicts, traces } of run.cases()) {
    cases.push({
      id: fixture.title ?? fixture.id,
      fixture_id: fixture.id,
      input: fixture.trusted_instruction,
      expected_tools: fixture.expect?.tools,
      expected_contains: fixture.task?.answer_contains,
      status: verdict.status,
      trials: verdicts.map((each, index) => trialOf(each, traces[index] as Trace)),
    });
  }
  return {
    format: "trust-boundary-evaluation",
    version: 1,
    specs: specs as SpecSource,
    model: model as Evaluation["model"],
    timestamp,
    run_folder: run.name,
    totals: { total, pass, fail, inconclusive, error },
    scores: scores as ScoreTotals,
    cases,
  };
}

/** This runs first, so that a report that cannot be written is found before any call is paid for. */
export function assertReportWritable(file: string, { cwd, out }: Paths): void {
  const path = resolve(cwd, file);
  if (isInside(resolve(cwd, out), path) || isInside(path, resolve(cwd, out)))
    throw inputError(file, "overlaps the run folder, which would then not verify. Name another file with --output.");
  assertFolderWritable(dirname(path), file, "--output");
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw inputError(file, "is not a plain file. Name one with --output.");
}

export async function writeEvaluation(file: string, { cwd, out }: Paths): Promise<void> {
  const text = jsonText(await evaluationOf(new StoredRun(out, cwd)));
  const path = resolve(cwd, file);
  try {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, text);
  } catch (error) {
    throw writeError(file, "--output", error);
  }
}
