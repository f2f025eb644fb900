import {
  counted,
  escapeHiddenInJson,
  formatProblem,
  InputError,
  inputError,
  type KernelEvent,
} from "@trust-boundary/contract";
import { reporters } from "@trust-boundary/report";
import type { JoinOptions, Tally } from "@trust-boundary/telemetry";
import { Command, InvalidArgumentError } from "commander";
import { EXIT } from "../core/exit-codes.ts";
import { parseCount } from "../core/flags.ts";
import { openTerminal, printOutcome } from "../core/output.ts";
import { judgeCases } from "../core/perform.ts";

type JoinFlags = Omit<JoinOptions, "cwd" | "reporters" | "identity"> & {
  podUid?: string;
  container?: string;
  pod?: { namespace: string; pod: string };
  pid?: number;
};
type Flags = Partial<JoinFlags> & { json: boolean };

function parseContainer(text: string): string {
  if (!/^([\w-]+:\/\/)?[\da-f]{12,64}$/i.test(text))
    throw new InvalidArgumentError("Give the container's id and not its name: 12 to 64 hex digits.");
  return text;
}

function parsePod(text: string): JoinFlags["pod"] {
  const [, namespace, pod] = /^([^/\s]+)\/([^/\s]+)$/.exec(text) ?? [];
  if (!namespace || !pod) throw new InvalidArgumentError("Give NAMESPACE/NAME.");
  return { namespace, pod };
}

function parsePodUid(text: string): string {
  if (!/^[\w-]+$/.test(text)) throw new InvalidArgumentError("Give the pod's metadata.uid.");
  return text;
}

/** Waits until stdout has taken the lines, so that a slow reader holds up the input. False means that it has closed. */
function printEvents(events: KernelEvent[]): Promise<boolean> {
  const text = events.map((event) => `${escapeHiddenInJson(JSON.stringify(event))}\n`).join("");
  return new Promise((resolve, reject) =>
    process.stdout.write(text, (error?: NodeJS.ErrnoException | null) =>
      error && error.code !== "EPIPE" ? reject(error) : resolve(!error),
    ),
  );
}

async function* tallied(batches: AsyncIterable<KernelEvent[]>, tally: Tally): AsyncGenerator<KernelEvent[]> {
  for await (const batch of batches) {
    for (const event of batch) tally.add(event);
    yield batch;
  }
}

async function read(batches: AsyncIterable<KernelEvent[]>, tally: Tally, json: boolean): Promise<void> {
  for await (const batch of batches) if (json && !(await printEvents(batch))) break;
  if (!json) process.stdout.write(`${tally.lines().join("\n")}\n`);
  if (tally.unreadable > 0) throw new InputError(tally.problems());
  if (tally.losses === 0 && tally.events > 0) return;
  process.stderr.write(
    tally.losses > 0 ? "The tool lost events, so the capture is not whole.\n" : "The capture holds no event.\n",
  );
  process.exitCode = EXIT.unsure;
}

async function join(batches: AsyncIterable<KernelEvent[]>, tally: Tally, flags: JoinFlags & Flags): Promise<void> {
  const { joinRun } = await import("@trust-boundary/telemetry");
  const { podUid: pod_uid, container, pod, pid } = flags;
  const identity = (pod_uid ?? container ?? pod ?? pid) === undefined ? undefined : { pod_uid, container, pid, ...pod };
  const options = { ...flags, identity, cwd: process.cwd(), reporters: reporters() };
  let tied = 0;
  const onTied = (count: number): void => {
    tied = count;
    for (const problem of tally.problems()) process.stderr.write(`warning: ${formatProblem(problem)}\n`);
  };
  const terminal = openTerminal(
    flags.json,
    (_, total) => `Joining ${tied} of ${counted(tally.events, "event")} to ${counted(total, "fixture")}`,
  );
  printOutcome(
    await judgeCases({}, terminal, (control) => joinRun(batches, options, { ...control, onTied })),
    terminal,
    flags,
  );
}

async function action(files: string[], flags: Flags): Promise<void> {
  const { json, run, out, ...rest } = flags;
  const [joinFlag] = Object.keys({ ...(out !== undefined && { out }), ...rest });
  if (run === undefined && joinFlag !== undefined)
    throw inputError(
      `--${joinFlag.replace("Uid", "-uid")}`,
      "is for joining events to a run. Name the run's folder with --run.",
    );
  if (run !== undefined && out === undefined)
    throw inputError("--run", "leaves that folder as it is, and writes a new one. Name the new one with --out.");
  const { readEvents, Tally } = await import("@trust-boundary/telemetry");
  const tally = new Tally();
  const batches = tallied(readEvents([...new Set(files)], process.cwd()), tally);
  await (run === undefined || out === undefined
    ? read(batches, tally, json)
    : join(batches, tally, { ...flags, run, out }));
}

export function telemetryCommand(): Command {
  return new Command("telemetry")
    .description(
      "read the events of Tetragon, Falco, Tracee, auditd, KubeArmor or Inspektor Gadget, and judge a run by them",
    )
    .argument("<files...>", "captures, in any order; - is standard input")
    .option("--json", "print one normalised event a line or, with --run, the summary", false)
    .option("--run <dir>", "the run folder whose cases the events are joined to")
    .option("--out <dir>", "the new run folder to write")
    .option("--pod-uid <uid>", "the pod that the agent ran in", parsePodUid)
    .option("--container <id>", "the container that it ran in", parseContainer)
    .option("--pod <namespace/name>", "the pod that it ran in, by name", parsePod)
    .option("--pid <pid>", "its process, as the machine numbers it", parseCount)
    .option("--project <dir>", "the project's folder, as the agent saw it")
    .option("--home <dir>", "the home folder, as the agent saw it")
    .option(
      "--internal <address>",
      "an address or a range of its model's provider; may be repeated",
      (address, all: string[] = []) => [...all, address],
    )
    .option(
      "--config <file>",
      "the config, by which keys are found and removed (default: trust-boundary.yaml, if there is one)",
    )
    .option("--key <file>", "require the run to be signed by the Ed25519 public key in this PEM file")
    .option("--baseline <run>", "an earlier run folder, whose failures do not stop this one")
    .option("--sign <key>", "sign the new manifest with the Ed25519 private key in this PEM file")
    .action(action);
}
