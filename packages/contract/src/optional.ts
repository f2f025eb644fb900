import { inputError } from "./problem.ts";

/** Loads packages that users install only if they want `feature`. */
export async function loadOptional<T>(feature: string, packages: string[], load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw inputError(feature, `needs more packages. Run: npm install -D ${packages.join(" ")}`);
  }
}
