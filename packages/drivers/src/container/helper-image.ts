// The trusted image in which the probe and the relay run. All that it needs is Node.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { promisify } from "node:util";
import { inputError } from "@trust-boundary/contract";
import { askEngine, type Engine } from "./engine.ts";
import { type Image, loadImage, pullImage } from "./images.ts";

export interface HelperImage extends Image {
  /** The program that is Node. */
  node: string;
  /** The variables that it needs. */
  variables: Record<string, string>;
}

const PUBLISHED = "node:22-slim";
export const OTHER_HELPER = `Name an image that has \`node\` on its PATH, as in --helper-image ${PUBLISHED}`;
const LIST_LIBRARIES = "JSON.stringify(process.report.getReport().sharedObjects)";

const run = promisify(execFile);

/** A fresh process is asked, since this one may have loaded addons. */
async function sharedLibraries(): Promise<string[]> {
  const env = { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH };
  const { stdout } = await run(process.execPath, ["--print", LIST_LIBRARIES], { env });
  return (JSON.parse(stdout) as string[]).filter(isAbsolute).map((path) => resolve(path));
}

/** A distribution's Node may keep some of its own modules in files, and does not start without them. */
function sharedModules(): string[] {
  const defines: string[] = process.config.target_defaults?.defines ?? [];
  return defines.flatMap((define) => /^NODE_SHARED_BUILTIN_\w+=(\/.+)$/.exec(define)?.[1] ?? []).filter(existsSync);
}

async function importFiles(engine: Engine, files: string[], reference: string, signal: AbortSignal): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "trust-boundary-helper-"));
  const archive = join(folder, "node.tar");
  try {
    await run("tar", ["-chf", archive, "-C", "/", ...files.map((file) => `.${file}`)], { signal });
    await askEngine(engine, "import it", ["import", archive, reference], { signal });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** It is made once for each installation of Node, and needs no network. */
async function imageOfOwnNode(engine: Engine, signal: AbortSignal): Promise<HelperImage> {
  const libraries = await sharedLibraries();
  const files = [process.execPath, ...libraries, ...sharedModules()];
  const versions = files.map((file) => [file, statSync(file).size, statSync(file).mtimeMs]);
  const tag = createHash("sha256").update(JSON.stringify(versions)).digest("hex").slice(0, 16);
  const reference = `localhost/trust-boundary-helper:${tag}`;
  const image = await loadImage(engine, reference, () => importFiles(engine, files, reference, signal));
  const LD_LIBRARY_PATH = [...new Set(libraries.map((library) => dirname(library)))].join(":");
  return { ...image, node: process.execPath, variables: { LD_LIBRARY_PATH } };
}

export async function loadHelperImage(
  engine: Engine,
  named: string | undefined,
  signal: AbortSignal,
): Promise<HelperImage> {
  const ownPlatform = `${process.platform}/${process.arch === "x64" ? "amd64" : process.arch}`;
  if (named !== undefined || engine.platform !== ownPlatform)
    return { ...(await pullImage(engine, named ?? PUBLISHED, "--helper-image", signal)), node: "node", variables: {} };
  return imageOfOwnNode(engine, signal).catch((error: Error) => {
    const reason = error.message.trim();
    throw inputError("--helper-image", `no image could be made from this machine's Node (${reason}). ${OTHER_HELPER}`);
  });
}
