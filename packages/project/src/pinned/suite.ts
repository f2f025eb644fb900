import { join } from "node:path";
import { closest, InputError, inputError, type Problem, type Summary } from "@trust-boundary/contract";
import { isObject } from "@trust-boundary/evaluator";
import { CONFIG_FILE, type LoadedConfig, loadConfig } from "../load/config.ts";
import { findFiles } from "../load/find-files.ts";
import { relativeName } from "../load/parsed.ts";
import { checkPatterns, pathInRepository } from "./check-patterns.ts";
import { type Checkout, checkOut } from "./checkout.ts";
import { fetchCommit } from "./commit.ts";
import { labelOf, type Pin } from "./pin.ts";
import { withScratchFolder } from "./scratch.ts";

/** A pinned config with its fixtures on disk. It is valid only while the checkout exists. */
export interface Suite {
  loaded: LoadedConfig;
  record: NonNullable<Summary["suite"]>;
  /** Replaces temporary paths with the repository's in problems or fixtures. Any other value is unchanged. */
  rename<T>(found: T): T;
}

/** The temporary folder differs from run to run, so its files are shown as `name@commit/path`. */
function renamer(pin: Pin, root: string, cwd: string): Suite["rename"] {
  const label = (): string => labelOf(pin);
  // The longer spelling is replaced first, since it may contain the other.
  const spellings = [root, relativeName(cwd, root)].sort((a, b) => b.length - a.length);
  const swap = (text: string): string => spellings.reduce((clean, each) => clean.replaceAll(each, label), text);
  const renamed = (item: unknown): unknown => {
    if (!isObject(item) || typeof item.file !== "string") return item;
    return { ...item, file: swap(item.file), ...(typeof item.message === "string" && { message: swap(item.message) }) };
  };
  return <T>(found: T): T => (Array.isArray(found) ? found.map(renamed) : renamed(found)) as T;
}

/** With no config there would be no policy, so the default one must exist too. */
function configPath(named: string, { root, files, omitted }: Checkout): string {
  const path = pathInRepository("", named);
  if (path === undefined) {
    const message = "with --config-repo, it is a path inside that repository. Write it from the repository's root.";
    throw inputError("--config", message);
  }
  if (files.has(path)) return path;
  const blocker = [...omitted].find(([at]) => `${path}/`.startsWith(`${at}/`));
  const near = [...files.keys()].find((file) => file.endsWith(`/${path}`)) ?? closest(path, [...files.keys()]);
  const message = blocker
    ? `leads through a ${blocker[1].kind}, which is not followed. Commit the file itself.`
    : `is not a file of this commit. Name the config with --config${near ? `, as in --config ${near}` : ""}.`;
  throw inputError(join(root, path), message);
}

async function readSuite(checkout: Checkout, named: string): Promise<[LoadedConfig, Record<string, string>]> {
  const { root, files, fill } = checkout;
  const path = configPath(named, checkout);
  const hashes = await fill([path]);
  const loaded = await loadConfig(join(root, path), root);
  const { config, dir, file = path, lineOf } = loaded;
  const patterns = [config.fixtures ?? []].flat();
  const patternProblems = checkPatterns(loaded, checkout);
  if (patternProblems.length > 0) throw new InputError(patternProblems);
  const found = await findFiles(patterns, dir);
  const paths = found.files.map((each) => relativeName(root, each.path)).sort();
  const at = (index: number, message: string): Problem => ({ file, line: lineOf(["fixtures", index]), message });
  const problems = [
    ...(patterns.length === 0 ? [at(0, 'lists no fixtures. Name them under "fixtures".')] : []),
    ...found.problems.map((each) => at(patterns.indexOf(each.file), `fixtures: "${each.file}" ${each.message}`)),
    ...paths.filter((each) => !files.has(each)).map((each) => at(0, `fixtures: ${each} is not in this commit.`)),
  ];
  if (problems.length > 0) throw new InputError(problems);
  return [loaded, { ...hashes, ...(await fill(paths)) }];
}

/** Checks out the pinned commit for as long as `use` takes. `config` is a path inside the repository. */
export async function withSuite<T>(
  pin: Pin,
  { config = CONFIG_FILE, cwd }: { config?: string; cwd: string },
  use: (suite: Suite) => Promise<T>,
): Promise<T> {
  return withScratchFolder("suite", async (scratch) => {
    const root = join(scratch, "files");
    const rename = renamer(pin, root, cwd);
    try {
      const checkout = await checkOut(await fetchCommit(pin, join(scratch, "git")), root);
      const [loaded, files] = await readSuite(checkout, config);
      return await use({ loaded, rename, record: { repository: pin.shown, commit: pin.commit, files } });
    } catch (error) {
      throw error instanceof InputError ? new InputError(rename(error.problems)) : error;
    }
  });
}
