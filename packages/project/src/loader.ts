import { register } from "node:module";
import { pathToFileURL } from "node:url";
import type { Jiti } from "jiti";

/** Except on Windows, jiti gives `import()` a file's path, which Node would read as a URL. */
const PATHS_AS_URLS = `
import { pathToFileURL } from "node:url";
export const resolve = (id, context, next) =>
  next(id.startsWith("/") && context.parentURL?.endsWith("/jiti/lib/jiti.mjs") ? pathToFileURL(id).href : id, context);`;

let hasHook = false;

/** Lets the loader import from a path that means something else as a URL. The hook slows every import, so others go without. */
export function allowImportsFrom(file: string): void {
  if (hasHook || !/[#?%]/.test(file)) return;
  hasHook = true;
  register(`data:text/javascript,${encodeURIComponent(PATHS_AS_URLS)}`);
}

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
