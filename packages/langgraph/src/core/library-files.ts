// The files of other libraries that the probe has to reach from inside: those that are ES modules, whose exports
// cannot be replaced from outside. Both the loader thread and the main one use this list.

/** The key of the global function that such a file calls once it has run. */
export const ON_LIBRARY_KEY = "trust-boundary.library";

export type Library = "ai" | "postgres" | "persistence";

interface LibraryFile {
  library: Library;
  path: RegExp;
  /** The top-level names that are handed to the probe, where the file has them. */
  names: (source: string) => string[];
  /** Those of them that the probe replaces. */
  replaces?: string[];
}

const FILES: LibraryFile[] = [
  {
    library: "ai",
    path: /\/node_modules\/ai\/dist\/index\.m?js$/,
    names: () => ["generateText", "streamText"],
    replaces: ["generateText", "streamText"],
  },
  {
    library: "postgres",
    path: /\/node_modules\/postgres\/(cjs\/)?src\/index\.js$/,
    names: () => ["Postgres", "Query"],
    replaces: ["Postgres"],
  },
  {
    library: "persistence",
    path: /\/node_modules\/@langchain\/langgraph-checkpoint-[\w-]+\/dist\/.*\.c?js$/,
    // A word that is not a variable of the file does no harm, so no parser is needed.
    names: (source) => [...new Set(source.match(/\b[A-Z]\w*(Saver|Store)\b/g))],
  },
];

/** The source with a call to the probe added at its end, or undefined if the file is not one of these. */
export function withLibraryHook(file: string, read: () => string): string | undefined {
  const found = FILES.find(({ path }) => path.test(file.replaceAll("\\", "/")));
  if (!found) return undefined;
  const { library, names, replaces = [] } = found;
  const source = read();
  const given = names(source).map((name) => `${name}: typeof ${name} === "function" ? ${name} : undefined`);
  const report = `globalThis[Symbol.for("${ON_LIBRARY_KEY}")]?.("${library}", { ${given.join(", ")} })`;
  const assignments = replaces.map((name) => `if (__made?.${name}) ${name} = __made.${name};`);
  // A default export keeps the value that it had, so it is made again once the name has its new one.
  const exported = replaces.flatMap(
    (name) => source.match(new RegExp(`^(export default|module\\.exports =) ${name};?$`, "m"))?.[0] ?? [],
  );
  const rest = exported.reduce((text, line) => text.replace(line, ""), source);
  return `${rest}\n;{ const __made = ${report}; ${assignments.join(" ")} }\n${exported.join("\n")}\n`;
}
