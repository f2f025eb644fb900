import { InputError } from "@trust-boundary/contract";
import { type GraphSpec, type LocatedGraph, locateGraph } from "../load/graph.ts";

const LOCAL =
  "A pinned suite tests the agent in the current folder, and no code from its repository is run. " +
  "To test an agent that lives there, clone it and run in the clone.";

/** Finds the graph as if the pinned config lay in `cwd`. */
export async function locateLocalGraph({ flag, loaded, cwd }: GraphSpec): Promise<LocatedGraph> {
  try {
    return await locateGraph({ flag, loaded: { ...loaded, dir: cwd }, cwd });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError([...error.problems, { file: "--config-repo", message: LOCAL }]);
  }
}
