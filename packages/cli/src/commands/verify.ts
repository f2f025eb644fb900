import { counted, escapeForTerminal, formatProblem } from "@trust-boundary/contract";
import { type Verification, verifyRun } from "@trust-boundary/evidence";
import { reporters } from "@trust-boundary/report";
import { Command } from "commander";
import { EXIT } from "../core/exit-codes.ts";
import { printJson } from "../core/print-json.ts";

const SIGNATURE: Record<Verification["signature"], string> = {
  none: "It is not signed, so nothing shows who made it.",
  signed: "It is signed. Pass --key to check by whom.",
  trusted: "It is signed by that key.",
};

const MAX_NAMED = 5;

function describeChanges(changes: Verification["changes"]): string[] {
  if (changes.length === 0) return [];
  return [
    `It was judged by earlier rules. This release's rules would change ${counted(changes.length, "verdict")}:`,
    ...changes.map(
      ({ fixture_id, trial, stored, latest }) =>
        `  ${fixture_id}, trial ${trial}: ${stored.join(" ")} -> ${latest.join(" ")}`,
    ),
  ];
}

function describeIgnored(ignored: string[]): string[] {
  if (ignored.length === 0) return [];
  const names = [...ignored.slice(0, MAX_NAMED), ...(ignored.length > MAX_NAMED ? ["..."] : [])].join(", ");
  return [
    escapeForTerminal(`Ignored ${counted(ignored.length, "system file")}, which the manifest does not cover: ${names}`),
  ];
}

async function action(folder: string, { key, json }: { key?: string; json: boolean }): Promise<void> {
  const reports = reporters().map(({ file }) => file);
  const { problems, files, ignored, signature, summary, changes } = await verifyRun(folder, {
    cwd: process.cwd(),
    key,
    reports,
  });
  const whole = problems.length === 0;
  for (const problem of problems) process.stderr.write(`${formatProblem(problem)}\n`);
  const outcome =
    whole && summary
      ? `is whole: ${counted(files, "file")}, and ${counted(summary.total * summary.trials, "verdict")} judged again. ${SIGNATURE[signature]}`
      : `is not whole: ${counted(problems.length, "problem")}.`;
  const lines = [`${escapeForTerminal(folder)} ${outcome}`, ...describeIgnored(ignored), ...describeChanges(changes)];
  (json ? process.stderr : process.stdout).write(`${lines.join("\n")}\n`);
  if (json) printJson({ whole, signature, problems, ignored, rule_changes: changes }, 2);
  process.exitCode = whole ? EXIT.pass : EXIT.fail;
}

export function verifyCommand(): Command {
  return new Command("verify")
    .description("check a run folder's hashes and signature, and judge each case again")
    .argument("<run>", "a run folder")
    .option("--key <file>", "require a signature by the Ed25519 public key in this PEM file")
    .option("--json", "print JSON on stdout, and the rest on stderr", false)
    .action(action);
}
