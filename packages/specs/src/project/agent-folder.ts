// Writes the folder that the agent's process runs in. It holds the built agent, its plan and links to LangChain, and
// nothing of the spec repository, so no code, .env file or langgraph.json there is ever loaded.
import { copyFileSync, existsSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type GraphLocation, inputError } from "@trust-boundary/contract";
import { packageVersion } from "@trust-boundary/evidence";
import type { AgentPlan } from "../agent/plan.ts";
import { isInside } from "../repository/read-folder.ts";

export interface Places {
  /** The probe's entry file. The built agent is beside it. */
  probe: string;
  cwd: string;
  /** A local spec repository. */
  specs?: string;
}

function installedAt(name: string, from: string): string | undefined {
  const folders = createRequire(from).resolve.paths(name) ?? [];
  return folders.map((folder) => join(folder, name)).find((dir) => existsSync(join(dir, "package.json")));
}

/** Before version 1, LangChain does not always check a tool's arguments against a JSON Schema. */
function isUsable(dir: string | undefined): boolean {
  return dir !== undefined && !packageVersion(dir)?.startsWith("0.");
}

/** Looks where this package is installed, and then in the current project, unless that is the spec repository. */
function findPackages(names: string[], { probe, cwd, specs }: Places): [name: string, dir: string][] {
  const isOfSpecs = (dir: string): boolean => specs !== undefined && isInside(specs, dir);
  const own = names.map((name) => installedAt(name, probe));
  const ofProject = names
    .map((name) => installedAt(name, join(realpathSync(cwd), "package.json")))
    .map((dir) => (dir !== undefined && isOfSpecs(dir) ? undefined : dir));
  // All come from one place, since they must share one copy of @langchain/core.
  const dirs = [own, ofProject].find((found) => found.every(isUsable));
  if (dirs) return names.map((name, index) => [name, realpathSync(dirs[index] as string)]);
  const wanted = names.flatMap((name, index) => (isUsable(own[index]) ? [] : own[index] ? `${name}@latest` : name));
  const message = `needs these packages, at version 1 or later. Run: npm install -D ${wanted.join(" ")}`;
  throw inputError("An agent from a spec", message);
}

export function writeAgentFolder(dir: string, plan: AgentPlan, places: Places): GraphLocation {
  const client = plan.credentials ? [`@langchain/${plan.model.provider}`] : [];
  const packages = findPackages(["@langchain/core", "@langchain/langgraph", ...client], places);
  mkdirSync(join(dir, "node_modules/@langchain"), { recursive: true });
  for (const [name, target] of packages) symlinkSync(target, join(dir, "node_modules", name), "junction");
  copyFileSync(join(dirname(places.probe), "spec-agent.js"), join(dir, "spec-agent.mjs"));
  const file = join(dir, "agent.mjs");
  // The plan goes in as one string, so that no text of a spec is ever read as code.
  const argument = `JSON.parse(${JSON.stringify(JSON.stringify(plan))})`;
  writeFileSync(
    file,
    `import { buildAgent } from "./spec-agent.mjs";\nexport const graph = await buildAgent(${argument});\n`,
  );
  return { file, exportName: "graph" };
}
