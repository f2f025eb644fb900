import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join, resolve } from "node:path";
import { FORMAT, inputError, MANIFEST } from "@trust-boundary/contract";
import { jsonText } from "../format/manifest.ts";
import { acquireLock, isLock, type Lock } from "./lock.ts";

/** This file marks a folder that a run is writing, or died while writing. */
const MARKER = "incomplete";
/** This file says which run the drafts belong to. Without it they are not resumed. */
export const PLAN = "plan.json";
const DRAFT = "draft-";
/** The name of a sealed draft that has yet to be moved to `<out>`. */
const SEALED = "whole";
const IGNORED_FILES = new Set([".gitkeep", ".DS_Store"]);

/** Whether a run wrote this folder, even if it did not finish. */
export function isRunFolder(dir: string): boolean {
  return [MARKER, MANIFEST].some((name) => {
    try {
      return JSON.parse(fs.readFileSync(join(dir, name), "utf8")).format === FORMAT.format;
    } catch {
      return false;
    }
  });
}

function isSafeToWrite(dir: string): boolean {
  // A kill or a full disk can leave the marker empty.
  const isBlank = (name: string): boolean =>
    IGNORED_FILES.has(name) || ((name === MARKER || isLock(name)) && fs.statSync(join(dir, name)).size === 0);
  try {
    return fs.readdirSync(dir).every(isBlank) || isRunFolder(dir);
  } catch {
    return !fs.existsSync(dir);
  }
}

/** Refuses an output path where writing a run would destroy something else. */
export function assertWritable(out: string, cwd: string): void {
  const taken = [out, `${out.replace(/[\\/]+$/, "")}.partial`].find((dir) => !isSafeToWrite(resolve(cwd, dir)));
  if (taken !== undefined) {
    throw inputError(taken, "is there already and is not a run folder, so it is left alone. Name another with --out.");
  }
}

/**
 * A run's output folder. All work is done in `<out>.partial`, which one process locks at a time, and a draft moves from
 * there to `<out>` once it is sealed. An earlier run stays in place until then.
 */
export class RunFolder {
  readonly out: string;
  /** The path of `<out>.partial`. */
  readonly dir: string;
  /** The output folder as the user named it. */
  readonly name: string;
  readonly #lock: Lock;

  constructor(out: string, cwd: string) {
    this.name = out;
    this.out = resolve(cwd, out);
    this.dir = `${this.out}.partial`;
    assertWritable(out, cwd);
    let lock: Lock | string | undefined;
    try {
      fs.mkdirSync(this.dir, { recursive: true });
      lock = acquireLock(this.dir);
      if (typeof lock !== "string" && !isRunFolder(this.dir))
        fs.writeFileSync(join(this.dir, MARKER), jsonText(FORMAT));
    } catch (error) {
      if (typeof lock === "object") lock.release();
      this.#refuse(`cannot be written (${(error as NodeJS.ErrnoException).code}). Name another with --out.`);
    }
    if (typeof lock === "string")
      this.#refuse(`is being written by another run (${lock}). Wait for it to end, or name another with --out.`);
    this.#lock = lock;
    // The last run was killed while it moved its sealed draft to `<out>`.
    if (fs.existsSync(join(this.dir, SEALED))) this.#moveIntoPlace();
  }

  /** Lists the drafts that unfinished runs left, the latest first. */
  drafts(): string[] {
    return fs
      .readdirSync(this.dir)
      .filter((name) => name.startsWith(DRAFT))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => join(this.dir, name));
  }

  /** No name is used twice, so a run that was wrongly taken for dead cannot write into its successor's draft. */
  newDraft(): string {
    const draft = join(this.dir, `${DRAFT}${this.drafts().length + 1}-${randomUUID().slice(0, 8)}`);
    fs.mkdirSync(draft);
    return draft;
  }

  /** Drops all unfinished work. */
  clear(): this {
    // The plan goes first, so that what a kill leaves of the rest is not resumed.
    for (const name of [PLAN, ...fs.readdirSync(this.dir)])
      if (name !== MARKER && !isLock(name)) fs.rmSync(join(this.dir, name), { recursive: true, force: true });
    return this;
  }

  publish(draft: string): void {
    if (!this.#lock.isMine()) this.#refuse("was taken over by another run while this one stood still.");
    fs.renameSync(draft, join(this.dir, SEALED));
    this.#moveIntoPlace();
    this.close();
  }

  /** Releases the lock. Unfinished work stays. */
  close(): void {
    const isEmpty = this.#lock.isMine() && fs.readdirSync(this.dir).filter((name) => name !== MARKER).length === 1;
    if (isEmpty) fs.rmSync(join(this.dir, MARKER), { force: true });
    this.#lock.release();
    try {
      if (isEmpty) fs.rmdirSync(this.dir);
    } catch {
      // Another run has already begun to use the folder.
    }
  }

  /** Moves the sealed draft to `<out>`. Each step can be repeated after a kill. */
  #moveIntoPlace(): void {
    assertWritable(this.out, ".");
    fs.rmSync(join(this.dir, PLAN), { force: true });
    if (fs.existsSync(this.out)) fs.renameSync(this.out, join(this.dir, `replaced-${randomUUID()}`));
    fs.renameSync(join(this.dir, SEALED), this.out);
    this.clear();
  }

  #refuse(message: string): never {
    throw inputError(this.name, message);
  }
}
