// The work of a job, in its own process. That process writes the run's record itself, so a run that has finished is
// kept whatever becomes of the server.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { counted, inputError, MANIFEST, type RunControl } from "@trust-boundary/contract";
import { sha256 } from "@trust-boundary/evidence";
import type { RunRequest, RunSettings } from "../api/requests.ts";
import { stampOf } from "../store/code-stamp.ts";
import { DataFolder } from "../store/data-folder.ts";
import { RunRecords } from "../store/run-records.ts";
import { sendToLangfuse, wantsLangfuse } from "./langfuse.ts";
import type { JobOrder, ProjectFlags, SendMessage } from "./protocol.ts";

type ScanOptions = ProjectFlags & RunSettings & { out: string };
type RunOptions = ScanOptions & { fixtures?: string[]; model: RunRequest["model"]; recordings?: string };

/** The commands that a job can run. They are passed in, so that this package starts no agent itself. */
export interface Commands {
  agentScripts(flags: ProjectFlags): Promise<string[]>;
  init(
    flags: ProjectFlags,
    progress: (text: string) => void,
  ): Promise<{ file: string; tools: unknown[]; added?: string[]; suggestions?: string[] }>;
  scan(options: ScanOptions, control: RunControl): Promise<{ exitCode: number }>;
  run(options: RunOptions, control: RunControl): Promise<{ exitCode: number }>;
}

interface JobContext {
  commands: Commands;
  flags: ProjectFlags;
  records: RunRecords;
  send: SendMessage;
  signal: AbortSignal;
}

async function draftConfig({ commands, flags, send }: JobContext): Promise<void> {
  const {
    file,
    tools,
    added,
    suggestions = [],
  } = await commands.init(flags, (label) => send({ type: "status", label }));
  const outcome =
    added === undefined
      ? `Wrote ${file}, with ${counted(tools.length, "tool")}. Check its guesses.`
      : `Added to ${file}: ${added.join(", ") || "nothing"}.`;
  send({ type: "line", line: { text: outcome, tone: tools.length > 0 ? "pass" : "inconclusive" } });
  for (const text of suggestions) send({ type: "line", line: { text } });
}

async function runAgent({ commands, flags, records, send, signal }: JobContext, id: string): Promise<void> {
  const record = records.read(id);
  if (!record) throw inputError(id, "has no record.");
  const { kind, model, settings } = record;
  const out = records.pathOf(id, "evidence");
  const options = { ...flags, ...settings, out };
  const control: RunControl = { signal, onEvent: (event) => send({ type: "event", event }) };
  const fixtures = kind === "dataset" ? [records.pathOf(id, "dataset")] : undefined;
  // A live run must not replace the recordings that the user has committed.
  const recordings = model === "live" ? records.pathOf(id, "recordings") : undefined;
  const code = stampOf(await commands.agentScripts(flags), flags.cwd);
  const { exitCode } =
    kind === "scan"
      ? await commands.scan(options, control)
      : await commands.run({ ...options, fixtures, model, recordings }, control);
  const manifest = sha256(readFileSync(join(out, MANIFEST)));
  const pending = wantsLangfuse(process.env) ? { state: "sending" as const, lines: [] } : undefined;
  records.update(id, { state: "finished", ended: new Date().toISOString(), exitCode, manifest, code, export: pending });
  send({ type: "line", line: { text: `Ended with exit code ${exitCode}.` } });
}

async function exportEvidence({ records, send }: JobContext, id: string): Promise<void> {
  send({ type: "status", label: "Exporting to Langfuse" });
  const exported = await sendToLangfuse(records.pathOf(id, "evidence"), process.env);
  records.update(id, { export: exported });
  for (const text of exported.lines)
    send({ type: "line", line: { text, tone: exported.state === "sent" ? "pass" : "error" } });
}

export async function performJob(
  order: JobOrder,
  commands: Commands,
  send: SendMessage,
  signal: AbortSignal,
): Promise<void> {
  const { cwd, config, graph, data } = order;
  const context = {
    commands,
    flags: { cwd, config, graph },
    records: new RunRecords(new DataFolder(data)),
    send,
    signal,
  };
  if (order.type === "init") return draftConfig(context);
  if (order.type === "run") await runAgent(context, order.id);
  if (wantsLangfuse(process.env)) await exportEvidence(context, order.id);
}
