// Plays the runner for our composite action: its shell steps run, and the actions that it uses are only noted.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "yaml";
import { ROOT, tempDir } from "./cli.ts";
import { exec } from "./shell.ts";

type Strings = Record<string, string>;

export interface Step {
  id?: string;
  if?: string;
  run?: string;
  uses?: string;
  env?: Strings;
  with?: Strings;
  "working-directory"?: string;
}

interface Action {
  inputs: Record<string, { default?: string }>;
  outputs: Record<string, { value: string }>;
  runs: { steps: Step[] };
}

export interface Played {
  /** Of the last step that failed. */
  code: unknown;
  log: string;
  summary: string;
  outputs: Strings;
  /** The inputs of each action that it used, by name. */
  used: Record<string, Strings>;
  temp: string;
}

export const readAction = (folder: string): Action => parse(readFileSync(join(folder, "action.yml"), "utf8"));

export const ACTION = readAction(join(ROOT, ".github/actions/trust-boundary"));

/** Knows only the forms of condition that the action has, and throws at any other. */
function isDue(condition: string | undefined, values: Strings, hasFailed: boolean): boolean {
  const terms = condition?.slice(3, -2).trim().split(" && ") ?? [];
  const comparisons = terms.filter((term) => term !== "always()" && term !== "!cancelled()");
  if (hasFailed && comparisons.length === terms.length) return false;
  return comparisons.every((term) => {
    const [, name, operator, literal] = /^(\S+) ([!=]=) '(.*)'$/.exec(term) ?? [];
    if (name === undefined) throw new Error(`Unknown condition: ${term}`);
    return ((values[name] ?? "") === literal) === (operator === "==");
  });
}

export async function playAction(workspace: string, inputs: Strings, action = ACTION): Promise<Played> {
  const values: Strings = {};
  for (const [name, input] of Object.entries(action.inputs))
    values[`inputs.${name}`] = String(inputs[name] ?? input.default ?? "");
  const fill = (text: string): string => text.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => values[name] ?? "");
  const fillAll = (texts: Strings = {}): Strings =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(String(text))]));

  const played: Played = { code: 0, log: "", summary: "", outputs: {}, used: {}, temp: tempDir() };
  for (const step of action.runs.steps) {
    if (!isDue(step.if, values, played.code !== 0)) continue;
    if (step.uses) {
      played.used[step.uses.replace(/^.*\/|@.*/g, "")] = fillAll(step.with);
      continue;
    }
    const dir = tempDir();
    const files = { GITHUB_OUTPUT: join(dir, "output"), GITHUB_STEP_SUMMARY: join(dir, "summary") };
    for (const file of Object.values(files)) writeFileSync(file, "");
    const { code, output } = await exec(
      resolve(workspace, fill(step["working-directory"] ?? ".")),
      ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.run ?? ""],
      { ...files, RUNNER_TEMP: played.temp, ...fillAll(step.env) },
    );
    if (code !== 0) played.code = code;
    played.log += output;
    played.summary += readFileSync(files.GITHUB_STEP_SUMMARY, "utf8");
    for (const [, name, value = ""] of readFileSync(files.GITHUB_OUTPUT, "utf8").matchAll(/^(.*?)=(.*)$/gm))
      values[`steps.${step.id}.outputs.${name}`] = value;
  }
  for (const [name, { value }] of Object.entries(action.outputs)) played.outputs[name] = fill(value);
  return played;
}
