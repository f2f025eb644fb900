import { relative, sep } from "node:path";
import { type GraphLocation, type InputError, inputError } from "@trust-boundary/contract";
import type { BackendOptions } from "../core/types.ts";

const SANDBOX_HINT = " Under --sandbox it sees only its own package and those installed, without .env files or keys.";

/** The environment variable that an error seems to ask for. */
export function missingVariable(message: string): string | undefined {
  return /\b(?!ERR_|MODULE_)[A-Z][A-Z\d]*(_[A-Z\d]+)+\b/.exec(message)?.[0];
}

export async function explainLoadFailure(
  message: string,
  location: GraphLocation,
  { options }: BackendOptions,
): Promise<InputError> {
  const file = relative(options.cwd, location.file).replaceAll(sep, "/");
  const variable = missingVariable(message);
  const hint =
    variable === undefined ? "" : ` If it needs that variable, add to the config: env: { ${variable}: dummy }`;
  return inputError(file, `The graph did not load: ${message}${hint}${options.sandbox ? SANDBOX_HINT : ""}`);
}
