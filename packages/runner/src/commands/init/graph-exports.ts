// Lists the exports that may be graphs, by reading the project. Loading them later shows which really are.
import { readSources } from "./project-files.ts";

export const BUILDS_A_GRAPH =
  /\bnew (State|Message)Graph\b|\bcreate((React|Deep)?Agent|Supervisor|Swarm)\s*[(<]|\bentrypoint\(/;
const SEEMS_A_GRAPH = new RegExp(`${BUILDS_A_GRAPH.source}|\\bStateGraph\\b|\\.compile\\(`);
const EXPORT =
  /(?:\bexport\s+(?:const|let|(?:async\s+)?function)\s+|\bexports\.)(\w+)|\bexport\s*(?:const\s*)?\{([^}]*)\}|\bexport\s+(default)\b|\bmodule\.exports\s*=\s*\{([^}]*)\}/g;
const METHOD = /^(POST|GET|PUT|PATCH)$/;
const LIKELY_NAMES = [/^graph$/, /^agent$/, /graph$/i, /agent$/i, /^(app|workflow)$/, /^default$/];
const FACTORY = /^(create|make|build|get|init|ensure|setup)\w*(agent|graph|workflow|assistant|bot|supervisor|app)/i;
/** A function that runs a graph, as `runAgent` does, returns its result and not the graph. */
const RUNNER = /^(run|invoke|call|stream|ask|execute|start|use|visuali[sz]e|draw|print)[A-Z_]/;

export interface GraphExport {
  /** FILE:EXPORT, relative to the project. */
  spec: string;
  /** It is a route handler whose own file builds no graph, so it counts only if it imports one. */
  isIndirect: boolean;
}

function exportsIn(text: string): string[] {
  const lists = [...text.matchAll(EXPORT)].flatMap((match) => match.slice(1).flatMap((list) => list?.split(",") ?? []));
  return lists.map((name) => name.split(":")[0]?.trim().split(/\s+/).at(-1) ?? "");
}

/** Lower is likelier. A graph comes before a function that builds one, and that before a handler. */
function rankOf(name: string, text: string): number | undefined {
  if (METHOD.test(name)) return LIKELY_NAMES.length + (name === "POST" ? 2 : 3);
  if (!SEEMS_A_GRAPH.test(text) || RUNNER.test(name)) return undefined;
  if (/^action$|handler$/i.test(name)) return LIKELY_NAMES.length + 2;
  if (FACTORY.test(name)) return LIKELY_NAMES.length + 1;
  const rank = LIKELY_NAMES.findIndex((pattern) => pattern.test(name));
  if (rank >= 0) return rank;
  const built = `\\b${name.replace(/\W/g, "")}\\s*(:[^=;]+)?=\\s*(await\\s+)?(new StateGraph|create\\w*(Agent|Graph|Supervisor|Swarm)\\(|entrypoint\\(|\\w+\\s*\\.compile\\()`;
  return name !== "" && new RegExp(built).test(text) ? LIKELY_NAMES.length : undefined;
}

/** The likeliest come first. */
export async function graphExportsIn(dir: string): Promise<GraphExport[]> {
  const found = (await readSources(dir)).flatMap(([file, text]) =>
    [...new Set(exportsIn(text))].flatMap((name) => {
      const rank = rankOf(name, text);
      const isIndirect = METHOD.test(name) && !BUILDS_A_GRAPH.test(text);
      return rank === undefined ? [] : [{ spec: `./${file}:${name}`, isIndirect, rank, depth: file.split("/").length }];
    }),
  );
  return found.sort((a, b) => Number(a.isIndirect) - Number(b.isIndirect) || a.depth - b.depth || a.rank - b.rank);
}
