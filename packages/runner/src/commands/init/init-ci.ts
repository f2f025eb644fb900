// `init --ci`: drafts a config if there is none, and adds a GitHub workflow.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { CONFIG_FILE, loadConfig } from "@trust-boundary/project";
import type { InitOptions, Progress } from "./explore.ts";
import { type Drafted, init } from "./init.ts";
import { planWorkflow, type WorkflowFile, writeWorkflow } from "./workflow.ts";

export interface InitializedCi {
  /** It is absent if the config was there already, and was left alone. */
  drafted?: Drafted;
  workflow: WorkflowFile;
}

export async function initCi(options: InitOptions, progress: Progress): Promise<InitializedCi> {
  const { cwd, config: file = CONFIG_FILE, connect = [] } = options;
  const exists = existsSync(resolve(cwd, file));
  const config = exists ? (await loadConfig(file, cwd)).config : {};
  // A new config names the graph itself, so the workflow need not.
  const plan = planWorkflow({ cwd, file, config, graph: exists ? options.graph : undefined });
  const drafted = exists && connect.length === 0 ? undefined : await init(options, progress);
  return { drafted, workflow: writeWorkflow(plan, cwd) };
}
