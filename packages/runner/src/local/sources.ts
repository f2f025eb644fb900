// Finds the files that a module may load, by reading it. An extra file at worst makes `--resume` refuse, while a missed
// one would mix the evidence of two agents, so every string that names a file counts.
import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, extname, isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isSystemFile } from "@trust-boundary/contract";
import { isRunFolder, packageVersion, sha256 } from "@trust-boundary/evidence";
import { isFile, loaderFor } from "@trust-boundary/project";
import type { Jiti } from "jiti";

const SCRIPT = /\.[cm]?[jt]sx?$/;
export const CODE = /\.([cm]?[jt]sx?|py|rb|go|sh|php)$/;
/** The files that count in a folder which the code names. */
const LOADABLE =
  /\.([cm]?[jt]sx?|py|sh|mdx?|txt|prompt|json5?|ya?ml|toml|xml|html|j2|jinja2?|hbs|mustache|te?mpl(ate)?|[ct]sv|sql|ini|rego)$/;
/** The files that never count: those that an agent writes as it runs, and those that hold keys. */
const IGNORED_FILE = /\.(log|jsonl|db|sqlite3?|pid|lock|tmp|pem|key)$|(^|[\\/])\.env[^\\/]*$/;
const ENDINGS = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "json"];
const IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\s$]+)["'`]/g;
/** A whole string, or the fixed start or end of a template. */
const PATH = /["'`}]([\p{L}\p{M}\p{N}_@./ -]{2,200})(?=["'`$])/gu;
const BUILDS_PATHS = /readFile|readdir|__dirname|import\.meta|\b(import|require)\s*\(\s*[^"'\s]/;
const MAX_FILES_PER_FOLDER = 500;

function isInstalled(path: string): boolean {
  return path.split(sep).includes("node_modules");
}

function installedAt(name: string, dir: string): string | undefined {
  const path = join(dir, "node_modules", name);
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(dir) === dir ? undefined : installedAt(name, dirname(dir));
}

/** Each file that an import may mean. */
function modulesAt(path: string): string[] {
  const stems = SCRIPT.test(path) ? [path.replace(SCRIPT, "")] : [path, join(path, "index")];
  return [path, ...stems.flatMap((stem) => ENDINGS.map((ending) => `${stem}.${ending}`))].filter(isFile);
}

class SourceCrawler {
  /** One line for each file or package, in the order of reading, which tells two files of one name apart. */
  readonly digests: string[] = [];
  /** The files to read. Reading one adds those that it names. */
  readonly files = new Set<string>();
  readonly #listings = new Map<string, Map<string, Dirent>>();
  readonly #visited = new Set<string>();
  readonly #root: string;
  readonly #skipped: Set<string>;
  #loader: Jiti | undefined;

  constructor(root: string, skipped: string[]) {
    this.#root = root;
    this.#skipped = new Set(skipped);
  }

  async read(named: string): Promise<void> {
    // A loader resolves imports from where a link leads.
    const file = realpathSync.native(named);
    const bytes = readFileSync(file);
    const dir = dirname(file);
    if (!SCRIPT.test(file)) return void this.digests.push(`${basename(file)} ${sha256(bytes)}`);
    const text = bytes.toString().replaceAll("\r\n", "\n");
    this.digests.push(`${basename(file)} ${sha256(text)}`);
    for (const [, id = ""] of text.matchAll(IMPORT))
      for (const found of await this.#resolveImport(id, file)) this.files.add(found);
    const withFolders = BUILDS_PATHS.test(text);
    for (const [, name = ""] of text.matchAll(PATH))
      for (const base of [dir, this.#root]) this.#addNamed(base, name.replace(/^\//, ""), withFolders);
  }

  addFolder(dir: string, wanted: (name: string) => boolean, maxFiles = this.files.size + MAX_FILES_PER_FOLDER): void {
    if (this.#skipped.has(dir) || isRunFolder(dir)) return;
    for (const [name, entry] of this.#list(dir)) {
      const path = join(dir, name);
      if (this.files.size >= maxFiles || name.startsWith(".") || name === "node_modules") continue;
      if (entry.isDirectory()) this.addFolder(path, wanted, maxFiles);
      else if (wanted(name) && !this.#skipped.has(path) && isFile(path)) this.files.add(path);
    }
  }

  /** Marks a step as done, and returns whether this is its first visit. */
  #markVisited(...step: string[]): boolean {
    const isFirst = !this.#visited.has(step.join("\0"));
    this.#visited.add(step.join("\0"));
    return isFirst;
  }

  #list(dir: string): Map<string, Dirent> {
    const known = this.#listings.get(dir);
    if (known) return known;
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch {
      // What cannot be listed holds nothing that the agent could load.
    }
    const listing = new Map(entries.filter(({ name }) => !isSystemFile(name)).map((entry) => [entry.name, entry]));
    this.#listings.set(dir, listing);
    return listing;
  }

  #addNamed(base: string, name: string, withFolders: boolean): void {
    const [first = ""] = name.split("/");
    if (!first.startsWith(".") && !this.#list(base).has(first)) return;
    const path = resolve(base, name);
    if (this.files.has(path) || isInstalled(path) || this.#skipped.has(path)) return;
    if (isFile(path)) {
      if (extname(path) !== "" && !IGNORED_FILE.test(path)) this.files.add(path);
    } else if (withFolders && !`${this.#root}${sep}`.startsWith(join(path, sep))) {
      const isFirst = this.#markVisited("folder", path);
      if (isFirst && /(^|\/)\w[^/]*\/?$/.test(name)) this.addFolder(path, (file) => LOADABLE.test(file));
    }
  }

  async #resolveImport(id: string, file: string): Promise<string[]> {
    const isFirstInFolder = this.#markVisited("import", dirname(file), id);
    if (!isFirstInFolder || isBuiltin(id)) return [];
    if (id.startsWith(".") || isAbsolute(id)) {
      const path = resolve(dirname(file), id);
      const isFirst = this.#markVisited("module", path);
      return isFirst ? modulesAt(path) : [];
    }
    const name = id.split("/", id.startsWith("@") ? 2 : 1).join("/");
    if (name === "trust-boundary-eval") return [];
    const folder = installedAt(name, dirname(file));
    const isFirstFromPackage = folder === undefined || this.#markVisited("from", folder, id);
    if (!isFirstFromPackage) return [];
    if (folder !== undefined && isInstalled(folder)) {
      this.digests.push(`${name}@${packageVersion(folder)}`);
      return [];
    }
    // This is an alias or a package of the same repository. Only these need the loader, which is slow to import.
    const parentURL = pathToFileURL(file).href;
    const [entry = file] = this.files;
    this.#loader ??= await loaderFor(entry);
    const url = this.#loader.esmResolve(id, { try: true, parentURL });
    return url?.startsWith("file:") ? [fileURLToPath(url)].filter(isFile) : [];
  }
}

export function codeIn(root: string, skipped: string[] = []): string[] {
  const crawler = new SourceCrawler(root, skipped);
  crawler.addFolder(root, (name) => CODE.test(name));
  return [...crawler.files];
}

async function crawl(entries: string[], root: string, skipped: string[]): Promise<SourceCrawler> {
  const crawler = new SourceCrawler(root, skipped);
  for (const entry of entries.flatMap(modulesAt)) {
    crawler.files.add(realpathSync.native(entry));
    // The imports of another language are not read, so all that is written in it nearby counts.
    if (!SCRIPT.test(entry) && CODE.test(entry))
      crawler.addFolder(dirname(entry), (name) => extname(name) === extname(entry));
  }
  for (const file of crawler.files) {
    try {
      await crawler.read(file);
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      crawler.digests.push(`${basename(file)} unreadable`);
    }
  }
  return crawler;
}

/** A line for each file and installed package that `entries` lead to. None holds a path of this machine. */
export async function sourcesOf(entries: string[], root: string, skipped: string[] = []): Promise<string[]> {
  return (await crawl(entries, root, skipped)).digests;
}

/** The project's own scripts that `entry` may load. */
export async function scriptsFrom(entry: string, root: string): Promise<string[]> {
  return [...(await crawl([entry], root, [])).files].filter((file) => SCRIPT.test(file) && !isInstalled(file));
}
