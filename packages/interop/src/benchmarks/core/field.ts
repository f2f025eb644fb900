// Reads a benchmark's JSON so that every problem in it is reported with its file, line and key.
import { statSync } from "node:fs";
import {
  describeIssue,
  InputError,
  inputError,
  type Json,
  type JsonObject,
  type JsonRecord,
  lineInRecord,
  type Path,
  type Problem,
  quote,
  readProblem,
  readRecords,
  repeatedKeys,
  tryStep,
} from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";

/** A value in a record, with its location. Each accessor throws an `InputError` if the value has another type. */
export class Field {
  readonly value: Json | undefined;
  readonly #file: string;
  readonly #record: JsonRecord;
  readonly #path: Path;

  constructor(file: string, record: JsonRecord, path: Path, value: Json | undefined) {
    this.value = value;
    this.#file = file;
    this.#record = record;
    this.#path = path;
  }

  get isAbsent(): boolean {
    return this.value === undefined || this.value === null;
  }

  refuse(message: string): never {
    const [file, path] = [this.#file, this.#path];
    throw inputError(file, describeIssue({ path, message }), lineInRecord(this.#record, path));
  }

  object(): JsonObject {
    return isObject(this.value) ? this.value : this.#expected("an object");
  }

  text(): string {
    return typeof this.value === "string" ? this.value : this.#expected("text");
  }

  nonBlankText(): string {
    return this.text().trim() ? this.text() : this.refuse("is blank. Restore it from the benchmark.");
  }

  flag(): boolean {
    return typeof this.value === "boolean" ? this.value : this.#expected("true or false");
  }

  items(): Field[] {
    const list = Array.isArray(this.value) ? this.value : this.#expected("a list");
    return list.map((item, index) => this.#child(index, item));
  }

  at(key: string): Field {
    const object = this.object();
    return this.#child(key, Object.hasOwn(object, key) ? object[key] : undefined);
  }

  #child(step: string | number, value: Json | undefined): Field {
    return new Field(this.#file, this.#record, [...this.#path, step], value);
  }

  #expected(kind: string): never {
    const found = this.value === undefined ? "is missing" : `is ${quote(this.value)}`;
    return this.refuse(`${found}. The benchmark has ${kind} here: restore the file from it.`);
  }
}

/** Gives what `read` makes of each record in each file, or throws the problems of all of them at once. */
export async function readEach<T>(files: string[], read: (record: Field, file: string) => T): Promise<T[]> {
  const results: T[] = [];
  const problems: Problem[] = [];
  const readRecord = (file: string, record: JsonRecord): void => {
    // The second of two equal keys would hide the first, which might hold a call.
    const [repeated] = repeatedKeys(record);
    if (repeated) new Field(file, record, repeated.path, null).refuse("is there twice. Remove one.");
    results.push(read(new Field(file, record, [], record.value as Json), file));
  };
  for (const file of files) {
    const before = results.length + problems.length;
    await tryStep(problems, async () => {
      for await (const entries of readRecords(file)) {
        for (const entry of entries) {
          if (entry.ok) await tryStep(problems, () => readRecord(file, entry));
          else problems.push({ file, line: entry.line, message: entry.message });
        }
      }
    });
    if (results.length + problems.length === before)
      problems.push({ file, message: "is empty. Restore it from the benchmark, or remove it." });
  }
  if (problems.length > 0) throw new InputError(problems);
  return results;
}

export function checkFolder(folder: string, wanted: string): void {
  let problem: Problem = { file: folder, message: `is a file. Unpack it if need be, and name ${wanted}.` };
  try {
    if (statSync(folder).isDirectory()) return;
  } catch (error) {
    problem = readProblem(folder, error);
  }
  throw new InputError([problem]);
}
