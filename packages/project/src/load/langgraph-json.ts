import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "@trust-boundary/contract";
import { asText } from "@trust-boundary/evaluator";
import { parseJson } from "./parse-json.ts";
import { field, members, relativeName } from "./parsed.ts";

/** The parts of langgraph.json that say where graphs are and what environment they get. */
export interface LangGraphJson {
  /** The path that is shown to the user. */
  file: string;
  /** `target` is FILE:EXPORT, and is absent from an entry of a shape that is not known here. */
  graphs: Map<string, { target?: string; line: number }>;
  env: Record<string, string>;
  envFile?: string;
}

export async function readLangGraphJson(dir: string, cwd: string): Promise<LangGraphJson | undefined> {
  const path = join(dir, "langgraph.json");
  if (!existsSync(path)) return undefined;
  const file = relativeName(cwd, path);
  const { values, problems } = await parseJson(path, file);
  if (problems.length > 0) throw new InputError(problems);
  const [parsed] = values;
  const graphs: LangGraphJson["graphs"] = new Map();
  for (const [name, entry] of members(field(parsed?.value, "graphs"))) {
    const target = field(entry, "path") ?? entry;
    const line = parsed?.lineOf(["graphs", name]) ?? 1;
    graphs.set(String(name), typeof target === "string" ? { target, line } : { line });
  }
  const env = field(parsed?.value, "env");
  if (typeof env === "string") return { file, graphs, env: {}, envFile: resolve(dir, env) };
  // A list only names variables to pass through, and gives them no values.
  const inline = Array.isArray(env) ? [] : members(env);
  return { file, graphs, env: Object.fromEntries(inline.map(([name, value]) => [name, asText(value)])) };
}
