// A project that has the package as users get it, without the cost of `npm install`: the tarball of the built dist/ is
// unpacked, and only the dependencies that it declares are linked. A file or a dependency that it lacks still shows.
import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, tempDir } from "./cli.ts";
import { succeed } from "./shell.ts";

const AGENT_PACKAGES = ["@langchain/core", "@langchain/langgraph", "@langchain/openai", "zod"];

export interface PackedProject {
  dir: string;
  /** The installed package's folder, which is the `root` that `cli` takes. */
  root: string;
}

let tarball: Promise<string> | undefined;

async function pack(): Promise<string> {
  const folder = tempDir();
  await succeed(ROOT, ["npm", "pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", folder]);
  return join(folder, readdirSync(folder)[0]);
}

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** A file that is not text is written as JSON. `packages` are the project's own, beside LangChain and zod. */
export async function packedProject(files: Record<string, unknown>, packages: string[] = []): Promise<PackedProject> {
  tarball ??= pack();
  const dir = tempDir();
  const root = join(dir, "node_modules/trust-boundary-eval");
  mkdirSync(root, { recursive: true });
  await succeed(root, ["tar", "-xzf", await tarball, "--strip-components=1"]);

  const { dependencies, bin } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  for (const name of new Set([...Object.keys(dependencies), ...AGENT_PACKAGES, ...packages]))
    link(join(ROOT, "node_modules", name), join(dir, "node_modules", name));
  for (const [name, file] of Object.entries<string>(bin)) {
    chmodSync(join(root, file), 0o755);
    link(join(root, file), join(dir, "node_modules/.bin", name));
  }
  for (const [name, content] of Object.entries({ "package.json": { private: true, type: "module" }, ...files })) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  return { dir, root };
}
