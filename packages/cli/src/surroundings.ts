import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@trust-boundary/contract";
import type { RunOptions } from "@trust-boundary/runner";

export const DEFAULTS = { timeout: 30, budget: 200, trials: 1, isolate: false };
export const OUT = { run: "artifacts/trust-boundary", scan: "artifacts/trust-boundary-scan" };

/** Where a command runs. The probe is built beside this code. */
export function surroundings(): { cwd: string; probe: string } {
  return { cwd: process.cwd(), probe: fileURLToPath(new URL("./probe.js", import.meta.url)) };
}

type Options = Omit<RunOptions, "reporters">;

/** Completes and checks a program's options, as the parser of flags does a command's. */
export function withDefaults(given: Partial<Options>, out: string): Options {
  const set: Partial<Options> = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const options = { ...DEFAULTS, ...surroundings(), out, fixtures: [], ...set };
  const isFine = (name: string, value = 1): boolean => value > 0 && (name === "timeout" || Number.isInteger(value));
  const wrong = (["workers", "trials", "budget", "timeout"] as const).filter((name) => !isFine(name, options[name]));
  if (wrong.length > 0) {
    throw new InputError(
      wrong.map((name) => ({ file: name, message: `must be a ${name === "timeout" ? "" : "whole "}number above 0.` })),
    );
  }
  return { ...options, cwd: resolve(options.cwd) };
}
