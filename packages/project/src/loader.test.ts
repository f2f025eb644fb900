import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tempDir } from "../../../test/support/cli.ts";
import { loaderFor } from "./loader.ts";

it("loads a module whose tsconfig.json extends a package that is not installed", async () => {
  const dir = tempDir();
  const file = join(dir, "plugins.ts");
  writeFileSync(join(dir, "tsconfig.json"), '{ "extends": "@absent/base" }');
  writeFileSync(file, "export const answer: number = 7;");
  expect((await (await loaderFor(file)).import(file)).answer).toBe(7);
});
