// What a host tells workers of its run. It names no agent, config or key: those are each worker's own.

import { isAbsolute, relative, sep } from "node:path";
import { isObject } from "@trust-boundary/evaluator";
import type { RunOptions } from "../core/options.ts";
import type { LocalExecutor } from "../local/executor.ts";
import { type Fingerprint, fingerprintOf } from "../local/fingerprint.ts";
import type { Prepared } from "../local/prepare.ts";

const isText = (value: unknown): boolean => typeof value === "string";
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isFlag = (value: unknown): boolean => typeof value === "boolean";
const isPositive = (value: unknown): boolean => typeof value === "number" && value > 0;

/** The only options that pass from a host to a worker. */
const SETTINGS = {
  fixtures: isTexts,
  filter: isText,
  variants: isFlag,
  model: (value) => value === "hijacked" || value === "live" || value === "replay",
  trials: isPositive,
  timeout: isPositive,
  budget: isPositive,
  isolate: isFlag,
  sandbox: isFlag,
} satisfies { [Name in keyof RunOptions]?: (value: unknown) => boolean };

type Settings = Pick<RunOptions, keyof typeof SETTINGS>;

export interface RunSpec {
  version: 1;
  settings: Settings;
  fingerprint: Fingerprint;
  /** The host's, which the summary will name. */
  node: string;
  /** `SOURCE_DATE_EPOCH`, or empty. */
  epoch: string;
  /** What a sandbox is to hide besides, for a worker that shares the host's disk. */
  hostOnly: string[];
}

function settingsIn(from: object): Settings {
  return Object.fromEntries(Object.entries(from).filter(([name]) => Object.hasOwn(SETTINGS, name))) as Settings;
}

export async function offerOf(local: LocalExecutor, prepared: Prepared, options: RunOptions): Promise<RunSpec> {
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

export function readOffer(text: string): RunSpec | undefined {
  const { version, settings, fingerprint, node, epoch, hostOnly } = objectIn(text);
  if (version !== 1 || !isObject(settings) || !isObject(fingerprint)) return undefined;
  const isSound =
    ["fixtures", "timeout", "budget", "isolate"].every((name) => name in settings) &&
    Object.entries(SETTINGS).every(([name, isFine]) => settings[name] === undefined || isFine(settings[name])) &&
    isTexts([node, epoch]) &&
    isTexts(hostOnly);
  return isSound
    ? ({ version, settings: settingsIn(settings), fingerprint, node, epoch, hostOnly } as RunSpec)
    : undefined;
}
