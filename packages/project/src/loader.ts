import { pathToFileURL } from "node:url";
import type { Jiti } from "jiti";

/** A loader for the project's modules, with the aliases of the `tsconfig.json` nearest to `file`. */
export async function loaderFor(file: string): Promise<Jiti> {
  const { createJiti } = await import("jiti");
  const make = (tsconfigPaths: boolean): Jiti =>
    createJiti(pathToFileURL(file).href, { tsconfigPaths, interopDefault: false });
  try {
    return make(true);
  } catch {
    // A tsconfig.json may extend a package that is not installed. The agent is then loaded without its aliases, too.
    return make(false);
  }
}
