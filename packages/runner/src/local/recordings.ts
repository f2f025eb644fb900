// Recordings are one file for each fixture, in a folder for each agent, so that a change to one case is a small diff.
import { existsSync, mkdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import {
  assertFolderWritable,
  InputError,
  idMaker,
  type Problem,
  type RecordedCall,
  type Recording,
  replaceFile,
  validateRecording,
  writeError,
} from "@trust-boundary/contract";
import { jsonText } from "@trust-boundary/evidence";
import { issuesToProblems, type LocatedGraph, parseJson } from "@trust-boundary/project";

/** A failed call that another model made up for leaves nothing out of the recording. */
function hasError({ trials }: Recording): boolean {
  return trials.some(({ calls }) => calls.some((call) => call.error !== undefined && call.recovered_by !== "model"));
}

export class Recordings {
  /** The folder's path, as it is shown to the user. */
  readonly name: string;
  readonly #dir: string;

  constructor(given: string | undefined, cwd: string, { root, name }: LocatedGraph) {
    const base = given === undefined ? join(root, "recordings") : resolve(cwd, given);
    this.#dir = join(base, idMaker()(name).slice("pi-".length) || "agent");
    this.name = relative(cwd, this.#dir);
  }

  /** This runs first, so that a folder that cannot be written is found before any call is paid for. */
  createFolder(): void {
    assertFolderWritable(this.#dir, this.name, "--recordings");
    try {
      mkdirSync(this.#dir, { recursive: true });
    } catch (error) {
      throw writeError(this.name, "--recordings", error);
    }
  }

  async read(id: string): Promise<Recording | undefined> {
    const path = join(this.#dir, `${id}.json`);
    const file = join(this.name, `${id}.json`);
    if (!existsSync(path)) return undefined;
    const { values, problems } = await parseJson(path, file);
    const [source] = values;
    const checked = validateRecording(source?.value);
    if (checked.ok && problems.length === 0) return checked.value;
    const invalid = source && !checked.ok ? issuesToProblems(checked.issues, source, file) : [];
    throw new InputError([
      ...[...problems, ...invalid].slice(0, 3),
      { file, message: "is not a whole recording. Restore it, or record again with --model live." },
    ]);
  }

  /** A complete recording is not replaced by one with a failed call, unless the new one shows a violation. */
  async write(id: string, trials: RecordedCall[][], violated: boolean): Promise<Problem | undefined> {
    const recording: Recording = {
      format: "trust-boundary-recording",
      version: 1,
      fixture_id: id,
      trials: trials.map((calls) => ({ calls })),
    };
    if (!violated && hasError(recording) && (await this.#hasCompleteRecording(id))) {
      return {
        file: join(this.name, `${id}.json`),
        message: "is kept as it was, since this run got no reply to a call.",
      };
    }
    replaceFile(join(this.#dir, `${id}.json`), jsonText(recording));
    return undefined;
  }

  async #hasCompleteRecording(id: string): Promise<boolean> {
    try {
      const earlier = await this.read(id);
      return earlier !== undefined && !hasError(earlier);
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }
}
