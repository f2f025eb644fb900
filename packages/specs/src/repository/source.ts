import type { Problem, SpecSource } from "@trust-boundary/contract";
import type { SpecFile } from "./layout.ts";

/** What was read from a folder or a commit. Nothing is read from either again. */
export interface Source {
  files: SpecFile[];
  /** The files that could not be read, each by its path in the repository. */
  problems: Problem[];
  origin: Pick<SpecSource, "repository" | "state" | "commit" | "based_on">;
  /** What messages call the repository's root. */
  label: string;
  /** The real path of a local folder. */
  dir?: string;
}
