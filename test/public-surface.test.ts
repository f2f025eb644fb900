import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "./support/cli.ts";
import { publicSurface } from "./support/surface.js";

it("keeps every export, schema, command, flag, default and action input that was released", async () => {
  const released = readFileSync(join(ROOT, "test/formats/surface-1.txt"), "utf8").trimEnd().split("\n");
  const current = new Set(await publicSurface(ROOT));
  expect(released.filter((fact) => !current.has(fact))).toEqual([]);
});
