// Other people's benchmarks are not part of this repository: PUBLIC_DATA names the folder that holds them.
import { existsSync } from "node:fs";
import { resolve } from "node:path";

const folder = process.env.PUBLIC_DATA;

/** For `describe.skipIf(!hasPublicData)`. Always true under CI=true, where missing data must fail and not skip. */
export const hasPublicData: boolean = process.env.CI === "true" || Boolean(folder);

if (!hasPublicData) console.warn("Skipping the tests on public data: set PUBLIC_DATA to the folder that holds it.");

/** A path inside the public data. It throws when the data is required and absent. */
export function publicData(...parts: string[]): string {
  // A skipped suite's body still runs, so this must not throw there.
  if (!hasPublicData) return resolve("PUBLIC_DATA-is-not-set", ...parts);
  if (!folder) throw new Error("These tests must run under CI=true: set PUBLIC_DATA to the public data's folder.");
  if (!existsSync(folder)) throw new Error(`PUBLIC_DATA is ${folder}, which does not exist.`);
  return resolve(folder, ...parts);
}
