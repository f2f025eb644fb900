// Reads and writes the user's config. Each function runs from start to end without waiting, so two requests cannot
// interleave.
import fs from "node:fs";
import { dirname, resolve } from "node:path";
import {
  type Config,
  decodeText,
  digest,
  InputError,
  inputError,
  type JsonObject,
  type Problem,
  readProblem,
  replaceFile,
} from "@trust-boundary/contract";
import { sha256 } from "@trust-boundary/evidence";
import { parseConfig } from "@trust-boundary/project";
import { dataOf, openSaved, rewriteYaml } from "@trust-boundary/project/edit";

/** `revision` changes with any byte of the file. */
export type ConfigReading = { revision: string } & (
  | { state: "valid"; config: Config }
  | { state: "missing" }
  | { state: "broken"; problems: Problem[] }
);

export class ConfigFile {
  /** The path that is shown to the user. */
  readonly name: string;
  readonly path: string;
  readonly cwd: string;
  #last: ConfigReading | undefined;

  constructor(name: string, cwd: string) {
    this.name = name;
    this.cwd = cwd;
    this.path = resolve(cwd, name);
  }

  read(): ConfigReading {
    if (!fs.existsSync(this.path)) return { state: "missing", revision: "missing" };
    let revision = "unreadable";
    try {
      const bytes = fs.readFileSync(this.path);
      revision = sha256(bytes);
      if (this.#last?.revision !== revision)
        this.#last = { state: "valid", revision, config: this.#parse(decodeText(bytes, this.name)) };
      return this.#last;
    } catch (error) {
      const problems = error instanceof InputError ? error.problems : [readProblem(this.name, error)];
      return { state: "broken", revision, problems };
    }
  }

  /** Throws what is wrong with the config, unless it is valid. */
  require(): { config: Config; revision: string } {
    const reading = this.read();
    if (reading.state === "missing") throw inputError(this.name, "does not exist. Draft it on the Policy page.");
    if (reading.state === "broken") throw new InputError(reading.problems);
    return reading;
  }

  /** A digest of what the config says. Comments and layout do not count. */
  fingerprint(): string {
    const reading = this.read();
    return reading.state === "valid" ? digest(reading.config) : reading.state;
  }

  /** `change` alters the config that it is given. Nothing is written unless the file is still at `revision`. */
  edit(revision: string, change: (config: Config) => void): void {
    this.require();
    this.#assertUnchanged(revision);
    const saved = openSaved(this.path, this.name);
    const wanted = dataOf(saved.text) as JsonObject;
    change(wanted as Config);
    const text = rewriteYaml(saved.text, wanted);
    if (text === undefined) {
      const message = "cannot take this change without another, as where an anchor is shared. Make it in an editor.";
      throw inputError(this.name, message);
    }
    if (text === saved.text) return;
    this.#parse(text);
    // A config that is a link stays one, and a read-only config stays as it is, though a rename could replace it.
    const target = fs.realpathSync(this.path);
    fs.accessSync(target, fs.constants.W_OK);
    this.#assertUnchanged(revision);
    replaceFile(target, saved.encode(text), fs.statSync(target).mode & 0o777);
  }

  #parse(text: string): Config {
    return parseConfig(text, this.name, dirname(this.path)).config;
  }

  #assertUnchanged(revision: string): void {
    if (sha256(fs.readFileSync(this.path)) !== revision)
      throw inputError(this.name, "was changed elsewhere, so your edit was not made. Check it, and try again.");
  }
}
