// What a host tells workers of its run. It names no agent, config or key: those are each worker's own.
import { isAbsolute, relative, sep } from "node:path";
import { isRunSpec, type RunSpec as SentSpec } from "@trust-boundary/contract/internal";
import { isObject } from "@trust-boundary/evaluator";
import type { RunOptions } from "../core/options.ts";
import type { LocalExecutor } from "../local/executor.ts";
import { type Fingerprint, fingerprintOf } from "../local/fingerprint.ts";
import type { Prepared } from "../local/prepare.ts";

type Settings = SentSpec["settings"];
export type RunSpec = SentSpec & { fingerprint: Fingerprint };

/** The only options that pass from a host to a worker. */
const SETTINGS = [
  "fixtures",
  "filter",
  "variants",
  "model",
  "trials",
  "timeout",
  "budget",
  "isolate",
  "sandbox",
  "audit",
];

function settingsIn(from: object): Settings {
  return Object.fromEntries(Object.entries(from).filter(([name]) => SETTINGS.includes(name))) as Settings;
}

export async function buildRunSpec(local: LocalExecutor, prepared: Prepared, options: RunOptions): Promise<RunSpec> {
  const portable = (path: string): string =>
    isAbsolute(path) ? relative(options.cwd, path).replaceAll(sep, "/") : path;
  return {
    version: 1,
    settings: { ...settingsIn(options), fixtures: options.fixtures.map(portable) },
    fingerprint: await fingerprintOf(prepared, local, options),
    node: process.versions.node,
    epoch: process.env.SOURCE_DATE_EPOCH ?? "",
    hostOnly: (prepared.project.hostOnly ?? []).map(portable),
  };
}

export function objectIn(text: string): Record<string, unknown> {
  try {
    const value = JSON.parse(text);
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

export function parseRunSpec(text: string): RunSpec | undefined {
  const spec: unknown = objectIn(text);
  return isRunSpec(spec) ? ({ ...spec, settings: settingsIn(spec.settings) } as RunSpec) : undefined;
}
