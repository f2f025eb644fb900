// Finds graphs and secrets by reading a project's source files, without running them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inputError } from "@trust-boundary/contract";
import { isProviderKey, isSecretName } from "@trust-boundary/project";

const IGNORED = ["**/{node_modules,dist,build,coverage,test,tests,__tests__}/**", "**/*.{test,spec,d,config}.*"];
const MAX_FILES = 5000;
const BUILDS_A_GRAPH = /\bStateGraph\b|\bcreate(React|Deep)?Agent\(|\bentrypoint\(|\.compile\(/;
const EXPORT =
  /(?:\bexport\s+(?:const|let|(?:async\s+)?function)\s+|\bexports\.)(\w+)|\bexport\s*\{([^}]*)\}|\bexport\s+(default)\b|\bmodule\.exports\s*=\s*\{([^}]*)\}/g;
const LIKELY_NAMES = [/^graph$/, /^agent$/, /graph$/i, /agent$/i, /^(app|workflow)$/, /^default$/];

async function readSources(dir: string): Promise<[file: string, text: string][]> {
  const { default: glob } = await import("fast-glob");
  const files = await glob("**/*.{ts,mts,cts,js,mjs,cjs}", {
    cwd: dir,
    ignore: IGNORED,
    followSymbolicLinks: false,
    suppressErrors: true,
  });
  return files
    .sort()
    .slice(0, MAX_FILES)
    .map((file) => [file, readFileSync(join(dir, file), "utf8")]);
}

/** The exports that look like graphs, the likeliest first. */
export async function graphsIn(dir: string): Promise<[string, ...string[]]> {
  const found = (await readSources(dir))
    .filter(([, text]) => BUILDS_A_GRAPH.test(text))
    .flatMap(([file, text]) => {
      const names = [...text.matchAll(EXPORT)].flatMap((match) =>
        match.slice(1).flatMap((list) => list?.split(",") ?? []),
      );
      const ranked = names
        .map((name) => name.split(":")[0]?.trim().split(/\s+/).at(-1) ?? "")
        .map((name) => {
          const rank = LIKELY_NAMES.findIndex((pattern) => pattern.test(name));
          const isBuilt = new RegExp(
            `\\b${name.replace(/\W/g, "")}\\s*=\\s*(new StateGraph|create\\w*Agent\\(|entrypoint\\(|\\w+\\.compile\\()`,
          ).test(text);
          return {
            spec: `./${file}:${name}`,
            rank: rank < 0 && isBuilt ? LIKELY_NAMES.length : rank,
            depth: file.split("/").length,
          };
        });
      return ranked.filter(({ rank }) => rank >= 0);
    });
  const [first, ...others] = found.sort((a, b) => a.depth - b.depth || a.rank - b.rank).map(({ spec }) => spec);
  if (first !== undefined) return [first, ...others];
  const message = "is not here, and no file seems to export a graph. Name one with --graph FILE:EXPORT.";
  throw inputError("langgraph.json", message);
}

/** The variables that the project's own code reads and that sound like credentials. */
export async function secretsIn(dir: string): Promise<string[]> {
  const names = (await readSources(dir)).flatMap(([, text]) =>
    [...text.matchAll(/\bprocess\.env(?:\.|\[["'])([A-Z][A-Z\d_]*)/g)].map(([, name]) => name ?? ""),
  );
  return [...new Set(names)]
    .filter((name) => isSecretName(name) && !isProviderKey(name) && !/TOKENS|_(ID|URL|PATH|FILE|NAME)$/.test(name))
    .sort();
}
