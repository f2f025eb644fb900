// The run folders of earlier releases, which formats/README.md describes.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";
import { project } from "./project.ts";

export const FORMATS = join(ROOT, "test/formats");

/** A scratch copy of a project that the samples were made in. */
export function sampleProject(name) {
  const dir = project({});
  cpSync(join(FORMATS, "projects", name), dir, { recursive: true });
  return dir;
}

export const SAMPLES = readdirSync(FORMATS, { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && readdirSync(join(FORMATS, entry.name)).includes("manifest.json"))
  .map(({ name }) => name);

export const jsonIn = (dir, file) => JSON.parse(readFileSync(join(dir, file), "utf8"));
