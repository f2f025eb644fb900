// Imports the project's code, with what its bundler or framework would have supplied.
import { pathToFileURL } from "node:url";
import { createJiti, type Jiti } from "jiti";

const NO_COOKIES = { get: () => undefined, getAll: () => [], has: () => false, set: () => {}, delete: () => {} };

/** The real ones throw unless Next.js is running the code. */
const FRAMEWORK_MODULES = {
  "server-only": {},
  "next/headers": { headers: () => new Headers(), cookies: () => NO_COOKIES },
};

export function importerFor(file: string): Jiti {
  const make = (tsconfigPaths: boolean): Jiti =>
    createJiti(pathToFileURL(file).href, {
      tsconfigPaths,
      interopDefault: true,
      nativeModules: ["@langchain/core"],
      virtualModules: FRAMEWORK_MODULES,
    });
  try {
    return make(true);
  } catch {
    // A tsconfig.json may extend a package that only a development install has. An import that needs it still fails.
    return make(false);
  }
}
