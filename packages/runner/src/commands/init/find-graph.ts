// Chooses the graph that a drafted config is about.
import { inputError } from "@trust-boundary/contract";
import { type LocatedGraph, locateGraph, readLangGraphJson } from "@trust-boundary/project";
import type { AgentFlags } from "../../core/options.ts";
import { readSources } from "./project-files.ts";

const BUILDS_A_GRAPH = /\bStateGraph\b|\bcreate(React|Deep)?Agent\(|\bentrypoint\(|\.compile\(/;
const EXPORT =
  /(?:\bexport\s+(?:const|let|(?:async\s+)?function)\s+|\bexports\.)(\w+)|\bexport\s*\{([^}]*)\}|\bexport\s+(default)\b|\bmodule\.exports\s*=\s*\{([^}]*)\}/g;
const LIKELY_NAMES = [/^graph$/, /^agent$/, /graph$/i, /agent$/i, /^(app|workflow)$/, /^default$/];

/** The exports that look like graphs, the likeliest first. */
async function graphsIn(dir: string): Promise<[string, ...string[]]> {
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

export async function findGraph(
  { graph: flag, cwd }: AgentFlags,
  dir: string,
): Promise<{ located: LocatedGraph; otherGraphs: string[] }> {
  const names = [...((await readLangGraphJson(dir, cwd))?.graphs.keys() ?? [])];
  const [graph, ...otherGraphs]: string[] = flag !== undefined ? [] : names.length > 0 ? names : await graphsIn(dir);
  return {
    located: await locateGraph({ flag, cwd, loaded: { config: { graph }, dir, lineOf: () => undefined } }),
    otherGraphs,
  };
}
