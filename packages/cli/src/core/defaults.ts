import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@trust-boundary/contract";
import type { RunRequest } from "./perform.ts";

export const DEFAULTS = { timeout: 30, budget: 200, isolate: false };
export const MODELS = ["hijacked", "live", "replay"];
export const OUT = {
  run: "artifacts/trust-boundary",
  scan: "artifacts/trust-boundary-scan",
  evaluate: "artifacts/trust-boundary-evaluate",
};

/** The working directory, and the probe's entry file, which is built beside this code. */
export function processPaths(): { cwd: string; probe: string } {
  return { cwd: process.cwd(), probe: fileURLToPath(new URL("./probe.js", import.meta.url)) };
}

/** Completes and checks a program's options, as the parser of flags does a command's. */
export function withDefaults(given: Partial<RunRequest>, out: string): RunRequest {
  const set: Partial<RunRequest> = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const options = { ...DEFAULTS, ...processPaths(), out, fixtures: [], ...set };
  const isValid = (name: string, value = 1): boolean => value > 0 && (name === "timeout" || Number.isInteger(value));
  const { model = "hijacked" } = options;
  const problems = [
    ...(["workers", "trials", "budget", "timeout", "maxCalls"] as const)
      .filter((name) => !isValid(name, options[name]))
      .map((name) => ({ file: name, message: `must be a ${name === "timeout" ? "" : "whole "}number above 0.` })),
    ...(["maxAttackSuccess", "minUtility"] as const)
      .filter((name) => !((options[name] ?? 0) >= 0 && (options[name] ?? 0) <= 1))
      .map((name) => ({ file: name, message: "must be a share from 0 to 1." })),
    ...(MODELS.includes(model) ? [] : [{ file: "model", message: `must be one of: ${MODELS.join(", ")}.` }]),
  ];
  if (problems.length > 0) throw new InputError(problems);
  return { ...options, cwd: resolve(options.cwd) };
}
