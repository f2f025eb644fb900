import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join, resolve } from "node:path";
import { FORMAT, inputError, isSystemFile, writeError } from "@trust-boundary/contract";
import { jsonText } from "../format/manifest.ts";
import { acquireLock, isLock, type Lock } from "./lock.ts";
import { assertReplaceable, assertWritable, isRunFolder, MARKER } from "./output-path.ts";
import { rename } from "./rename.ts";

/** This file says which run the drafts belong to. Without it they are not resumed. */
export const PLAN = "plan.json";
const DRAFT = "draft-";
/** The name of a sealed draft that has yet to be moved to `<out>`. */
const SEALED = "whole";
/** Windows refuses to remove a file while another program holds it. */
const REMOVAL = { recursive: true, force: true, maxRetries: 10 };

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

  /** Locks the folder. */
  static async open(out: string, cwd: string): Promise<RunFolder> {
    const folder = new RunFolder(out, cwd);
    try {
      // The last run was killed while it moved its sealed draft to `<out>`.
      if (fs.existsSync(join(folder.dir, SEALED))) await folder.#moveIntoPlace();
    } catch (error) {
      folder.close();
      throw error;
    }
    return folder;
  }

  private constructor(out: string, cwd: string) {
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
      throw writeError(out, "--out", error);
    }
    if (typeof lock === "string")
      this.#refuse(`is being written by another run (${lock}). Wait for it to end, or name another with --out.`);
    this.#lock = lock;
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
      if (name !== MARKER && !isLock(name)) fs.rmSync(join(this.dir, name), REMOVAL);
    return this;
  }

  async publish(draft: string): Promise<void> {
    if (!this.#lock.isMine()) this.#refuse("was taken over by another run while this one stood still.");
    await rename(draft, join(this.dir, SEALED));
    await this.#moveIntoPlace();
    this.close();
  }

  /** Releases the lock. Unfinished work stays. */
  close(): void {
    const names = this.#lock.isMine() ? fs.readdirSync(this.dir) : [];
    const spare = names.filter((name) => name === MARKER || isSystemFile(name));
    const isEmpty = names.length - spare.length === 1;
    if (isEmpty) for (const name of spare) fs.rmSync(join(this.dir, name), REMOVAL);
    this.#lock.release();
    try {
      if (isEmpty) fs.rmdirSync(this.dir);
    } catch {
      // Another run has already begun to use the folder.
    }
  }

  /** Moves the sealed draft to `<out>`. Each step can be repeated after a kill. */
  async #moveIntoPlace(): Promise<void> {
    assertReplaceable(this.out, ".");
    fs.rmSync(join(this.dir, PLAN), { force: true });
    if (fs.existsSync(this.out)) await rename(this.out, join(this.dir, `replaced-${randomUUID()}`));
    await rename(join(this.dir, SEALED), this.out);
    this.clear();
  }

  #refuse(message: string): never {
    throw inputError(this.name, message);
  }
}
