// An evaluation and a scan of an agent that is built from specs. Each is an ordinary run or scan of a made project.
import { join } from "node:path";
import { idMaker, inputError, type RunControl } from "@trust-boundary/contract";
import { timestampOfRun } from "@trust-boundary/evidence";
import { assertReportWritable, withSpecProject, writeEvaluation } from "@trust-boundary/specs";
import { DEFAULTS } from "./defaults.ts";
import { type JudgedRun, performRun, performScan, type RunRequest } from "./perform.ts";

interface SpecFlags {
  agent: string;
  configRoot?: string;
}

export type EvaluateRequest = SpecFlags &
  Omit<RunRequest, "fixtures" | "audit" | keyof typeof DEFAULTS> & {
    dataset: string;
    runId?: string;
    output?: string;
    audit?: boolean;
  };

/** The agent keeps to its own time limit. The host's is only for one that hangs. */
const SPARE_SECONDS = 15;

export async function performEvaluation(request: EvaluateRequest, control: RunControl): Promise<JudgedRun> {
  const {
    model = "live",
    output,
    recordings = "recordings",
    runId = `run-${timestampOfRun().replace(/\W/g, "")}`,
  } = request;
  if (model === "hijacked") {
    const message =
      "a scripted model's scores would say nothing about this agent. Use live or replay, or attack it with: trust-boundary scan --agent ID@N";
    throw inputError("--model", message);
  }
  if (runId.trim() === "") throw inputError("--run-id", "is empty. Give a name, or leave the flag out.");
  if (output !== undefined) assertReportWritable(output, request);
  const run = await withSpecProject(
    { ...request, runId, isLive: model === "live" },
    ({ made, specs, timeoutSeconds }) =>
      performRun(
        {
          ...DEFAULTS,
          ...request,
          made,
          model,
          fixtures: [],
          timeout: timeoutSeconds + SPARE_SECONDS,
          audit: request.audit ? "jail" : undefined,
          // Two datasets may have cases with one id.
          recordings: join(recordings, idMaker()(specs.dataset ?? "").slice("pi-".length)),
        },
        control,
      ),
  );
  if (output !== undefined) await writeEvaluation(output, request);
  return run;
}

export function performSpecScan(
  options: Parameters<typeof performScan>[0] & SpecFlags,
  control: RunControl,
): ReturnType<typeof performScan> {
  const other = (["config", "graph", "sandbox", "audit"] as const).find((flag) => options[flag]);
  if (other)
    throw inputError(`--${other}`, "is for an agent with code of its own. Leave it out, or leave out --agent.");
  return withSpecProject(options, ({ made }) => performScan({ ...options, made }, control));
}
