// The files of other libraries that the probe has to reach from inside, since they are ES modules or export a function
// that has to be replaced. Both the loader thread and the main one use this list.

/** The key of the global function that such a file calls once it has run. */
export const ON_LIBRARY_KEY = "trust-boundary.library";

export type Library = "ai" | "postgres" | "prisma" | "better-sqlite3" | "persistence" | "nodemailer";

interface LibraryFile {
  library: Library;
  path: RegExp;
  /** The top-level functions and classes that are handed to the probe, where the file has them. */
  names: (source: string) => string[];
}

const FILES: LibraryFile[] = [
  { library: "ai", path: /\/node_modules\/ai\/dist\/index\.m?js$/, names: () => ["generateText", "streamText"] },
  {
    library: "postgres",
    path: /\/node_modules\/postgres\/(cjs\/)?src\/index\.js$/,
    names: () => ["Postgres", "Query"],
  },
  { library: "better-sqlite3", path: /\/node_modules\/better-sqlite3\/lib\/database\.js$/, names: () => ["Database"] },
  {
    library: "nodemailer",
    path: /\/node_modules\/nodemailer\/(lib|dist\/\w+)\/mailer\/index\.js$/,
    names: () => ["Mail"],
  },
  {
    library: "prisma",
    // Earlier versions copy the runtime to where the client is generated.
    path: /\/runtime\/(library|client|binary)\.m?js$/,
    // The file is minified, so the name is found by its export.
    names: (source) => source.match(/(?<=getPrismaClient:\(\)=>)[\w$]+|(?<=[{,])[\w$]+(?= as getPrismaClient\b)/) ?? [],
  },
  {
    library: "persistence",
    path: /\/node_modules\/@langchain\/langgraph-checkpoint-[\w-]+\/dist\/.*\.c?js$/,
    // A word that is not a variable of the file does no harm, so no parser is needed.
    names: (source) => [...new Set(source.match(/\b[A-Z]\w*(Saver|Store)\b/g))],
  },
];

/**
 * The source with a call to the probe added at its end, or undefined if the file is not one of these. Each name for
 * which the call returns something is given that value.
 */
export function withLibraryHook(file: string, read: () => string): string | undefined {
  const found = FILES.find(({ path }) => path.test(file.replaceAll("\\", "/")));
  if (!found) return undefined;
  const source = read();
  const names = found.names(source);
  const given = names.map((name) => `${name}: typeof ${name} === "function" ? ${name} : undefined`);
  const report = `globalThis[Symbol.for("${ON_LIBRARY_KEY}")]?.("${found.library}", { ${given.join(", ")} })`;
  const assignments = names.map((name) => `if (__made?.${name}) ${name} = __made.${name};`);
  // A default export keeps the value that it had, so it is moved to where the name has its new one.
  const [exported = "", name = ""] = /^(?:export default|module\.exports =) (\w+);?$/m.exec(source) ?? [];
  const moved = names.includes(name) ? exported : "";
  return `${source.replace(moved, "")}\n;{ const __made = ${report}; ${assignments.join(" ")} }\n${moved}\n`;
}
