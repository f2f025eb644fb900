// Parses each file, and checks it against its schema and its own path.
import {
  decodeText,
  InputError,
  type Issue,
  type Problem,
  type Validator,
  validateAgentSpec,
  validateDatasetSpec,
  validatePolicySpec,
  validatePromotedSpec,
  validateToolFixtureSpec,
  validateToolSpec,
} from "@trust-boundary/contract";
import { sha256 } from "@trust-boundary/evidence";
import { field, type ParsedValue, parseYaml } from "@trust-boundary/project";
import { kindAt, misplacedMessage, pathOf, type SpecFile, type SpecKind } from "./layout.ts";

/** A parsed spec. It may have failed its schema, since the other checks still run on what is there. */
export interface Document<T = unknown> extends ParsedValue {
  value: T;
  kind: SpecKind;
  path: string;
  sha256: string;
  /** What it calls itself, where that is readable. A policy, a fixture and a pointer are named by their id alone. */
  id?: string;
  number?: number;
}

const VALIDATORS: Record<SpecKind, Validator<unknown>> = {
  agent: validateAgentSpec,
  promoted: validatePromotedSpec,
  dataset: validateDatasetSpec,
  tool: validateToolSpec,
  policy: validatePolicySpec,
  fixture: validateToolFixtureSpec,
};

const NUMBER_KEYS: Partial<Record<SpecKind, string>> = { agent: "revision", dataset: "version", tool: "version" };

/** The value under these keys, in a value of any shape. */
export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce(field, value);
}

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = at(value, ...keys);
  return typeof found === "string" ? found : undefined;
}

export function numberAt(value: unknown, ...keys: string[]): number | undefined {
  const found = at(value, ...keys);
  return Number.isSafeInteger(found) && Number(found) > 0 ? Number(found) : undefined;
}

export function nameOf({ id, number }: Pick<Document, "id" | "number">): string {
  return number === undefined ? `${id}` : `${id}@${number}`;
}

function parse({ path: file, bytes }: SpecFile, problems: Problem[]): ParsedValue | undefined {
  try {
    const parsed = parseYaml(decodeText(bytes, file), file);
    const [first, second] = parsed.values;
    problems.push(...parsed.problems);
    if (second)
      problems.push({ file, line: second.lineOf([]), message: "a spec is one YAML document. Remove the --- above." });
    if (!first && parsed.problems.length === 0)
      problems.push({ file, line: 1, message: "is empty. Write the spec, or remove the file." });
    return first;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}

export function readDocument(file: SpecFile, problems: Problem[]): Document | undefined {
  const { path, bytes } = file;
  const kind = kindAt(path);
  if (!kind) problems.push({ file: path, line: 1, message: misplacedMessage(path) });
  const parsed = kind && parse(file, problems);
  if (!kind || !parsed) return undefined;
  const numberKey = NUMBER_KEYS[kind];
  return {
    ...parsed,
    kind,
    path,
    sha256: sha256(bytes),
    id: kind === "promoted" ? textAt(parsed.value, "agent") : textAt(parsed.value, "metadata", "id"),
    number: numberKey === undefined ? undefined : numberAt(parsed.value, "metadata", numberKey),
  };
}

export function schemaIssues({ kind, value }: Document): Issue[] {
  const checked = VALIDATORS[kind](value);
  return checked.ok ? [] : checked.issues;
}

/** A spec is found by its path, so one that calls itself something else would run under the wrong name. */
export function nameIssues(document: Document, sameName: Document[]): Issue[] {
  const { kind, id, number, path } = document;
  const numberKey = NUMBER_KEYS[kind];
  if (id === undefined || (numberKey !== undefined && number === undefined)) return [];
  const wanted = pathOf(kind, id, number);
  if (wanted === path) return [];
  const isNumberWrong = numberKey !== undefined && wanted.split("/")[1] === path.split("/")[1];
  const place = kind === "promoted" ? ["agent"] : ["metadata", isNumberWrong ? numberKey : "id"];
  const other = sameName.find((each) => each.path === wanted);
  const message = other
    ? `duplicate ${nameOf(document)}, which ${other.path} defines too. Make this one agree with its file's name.`
    : `${nameOf(document)} belongs in ${wanted}. Rename the file, or correct this.`;
  return [{ path: place, message }];
}
