// Where each kind of spec lives in a repository.
import { type Problem, quote } from "@trust-boundary/contract";

export type SpecKind = "agent" | "promoted" | "dataset" | "tool" | "policy" | "fixture";

/** A file that was read from a repository. */
export interface SpecFile {
  /** From the repository's root, with forward slashes. */
  path: string;
  bytes: Buffer;
}

export const SPEC_FOLDERS = ["agents", "datasets", "tools", "policies", "fixtures"];

const PLACES: Record<SpecKind, RegExp> = {
  agent: /^agents\/[^/]+\/revisions\/[^/]+\.yaml$/,
  promoted: /^agents\/[^/]+\/promoted\.yaml$/,
  dataset: /^datasets\/[^/]+\/versions\/[^/]+\.yaml$/,
  tool: /^tools\/[^/]+\/versions\/[^/]+\.yaml$/,
  policy: /^policies\/[^/]+\.yaml$/,
  fixture: /^fixtures\/[^/]+\.yaml$/,
};

const MAX_FILE_BYTES = 4 * 2 ** 20;
const MAX_TOTAL_BYTES = 64 * 2 ** 20;

export function kindAt(path: string): SpecKind | undefined {
  return (Object.keys(PLACES) as SpecKind[]).find((kind) => PLACES[kind].test(path));
}

/** The one path that a spec with this id and number may have. */
export function pathOf(kind: SpecKind, id: string, number: number | string = ""): string {
  const file = `${typeof number === "number" ? String(number).padStart(6, "0") : number}.yaml`;
  return {
    agent: `agents/${id}/revisions/${file}`,
    promoted: `agents/${id}/promoted.yaml`,
    dataset: `datasets/${id}/versions/${file}`,
    tool: `tools/${id.replaceAll(".", "-")}/versions/${file}`,
    policy: `policies/${id}.yaml`,
    fixture: `fixtures/${id}.yaml`,
  }[kind];
}

/** Whether a path is in one of the specs' folders. Editors and file managers leave names that start with a dot. */
export function isAmongSpecs(path: string): boolean {
  const steps = path.split("/");
  return SPEC_FOLDERS.includes(steps[0] ?? "") && !steps.some((step) => step.startsWith("."));
}

/** Other files, such as a README, may lie among the specs, and are not read. */
export function isYaml(path: string): boolean {
  return /\.ya?ml$/i.test(path);
}

export function misplacedMessage(path: string): string {
  const forms = (Object.keys(PLACES) as SpecKind[])
    .map((kind) => pathOf(kind, "ID", "000001"))
    .filter((form) => form.split("/")[0] === path.split("/")[0]);
  return `is not where a spec is looked for, so it would be ignored. Name it like ${forms.map(quote).join(" or ")}.`;
}

export function notFollowed(path: string, kind: string): Problem {
  const message = `is a ${kind} that does not lead to a file of this repository, so it is not followed. Put the specs themselves here.`;
  return { file: path, message };
}

/** Sets aside the files that are too large to read. */
export function withinSizeLimits<T extends { path: string; size: number }>(found: T[], problems: Problem[]): T[] {
  let total = 0;
  return found.filter(({ path, size }) => {
    const fits = size <= MAX_FILE_BYTES && total + size <= MAX_TOTAL_BYTES;
    const message = size > MAX_FILE_BYTES ? "is over 4 MiB. Split it." : "takes the specs past 64 MiB. Remove some.";
    if (fits) total += size;
    else problems.push({ file: path, message });
    return fits;
  });
}
