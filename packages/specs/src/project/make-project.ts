// Makes what `run` and `scan` would otherwise read from a config: the graph, the policy, the fixtures and the plugins.
import {
  type Config,
  type DatasetSpec,
  digest,
  InputError,
  type Problem,
  type SpecSource,
  type ToolPolicy,
  tryStep,
} from "@trust-boundary/contract";
import type { LoadedConfig, MadeProject } from "@trust-boundary/project";
import { withScratchFolder } from "@trust-boundary/project/pinned";
import type { AgentPlan, Credentials } from "../agent/plan.ts";
import { credentialsFor } from "../core/credentials.ts";
import { type Document, nameOf } from "../repository/documents.ts";
import { loadRepository, type Repository, type RepositoryFlags } from "../repository/load.ts";
import { type SelectedAgent, type SelectedTool, selectAgent, selectDataset } from "../repository/select.ts";
import { builtInOf, runningBuiltIn } from "../tools/built-ins.ts";
import { assertJailWorks } from "../tools/shell.ts";
import { writeAgentFolder } from "./agent-folder.ts";
import { auditPolicyIn } from "./audit-policy.ts";
import { fixturesOf, lackingToolWarnings } from "./cases.ts";
import { simulatorFor } from "./simulator.ts";

export interface SpecRequest extends RepositoryFlags {
  probe: string;
  agent: string;
  /** A scan has none, and its tools are stood in for, so none of them runs. */
  dataset?: string;
  runId?: string;
  /** A config of the user's own, which says what the shell tools may ask of the kernel. */
  config?: string;
  isLive?: boolean;
}

export interface SpecProject {
  made: MadeProject;
  specs: SpecSource;
  /** The time for one case. */
  timeoutSeconds: number;
}

function planOf({ agent, policy, tools }: SelectedAgent, credentials: Credentials | undefined): AgentPlan {
  const { model, systemPrompt, runtime } = agent.value.spec;
  return {
    model,
    credentials,
    systemPrompt,
    fixedData: digest(
      systemPrompt,
      tools.map(({ fixture }) => fixture?.value.responses),
    ),
    tools: tools.map(({ tool: { value } }) => ({
      id: value.metadata.id,
      description: value.spec.description,
      inputSchema: value.spec.inputSchema,
    })),
    maxSteps: Math.min(runtime.maxSteps, policy.value.spec.maxSteps),
    timeoutSeconds: Math.min(runtime.timeoutSeconds, policy.value.spec.timeoutSeconds),
  };
}

function toolPolicyOf({ tool: { value } }: SelectedTool): ToolPolicy {
  return {
    name: value.metadata.id,
    sensitivity: value.spec.risk === "read" ? "low" : "high",
    ...(value.spec.risk !== "read" && { severity: value.spec.risk === "write" ? "high" : "critical" }),
    untrusted: builtInOf(value)?.isTrusted !== true,
    run: "stand_in",
  };
}

function configOf(
  { agent, tools }: SelectedAgent,
  { credentials }: AgentPlan,
  audit: Config["audit"],
): Omit<LoadedConfig, "dir"> {
  const probes = tools.flatMap(({ tool: { value } }) => (runningBuiltIn(value)?.testsJail ? value.metadata.id : []));
  const config: Config = {
    tools: tools.map(toolPolicyOf),
    model_env: Object.values(credentials ?? {}).filter((name) => name !== undefined),
    audit: probes.length > 0 ? { ...audit, expect_denied: [...probes, ...(audit?.expect_denied ?? [])] } : audit,
  };
  return { config, lineOf: (path) => agent.lineOf(["spec", ...path]) };
}

function sourceOf(
  { origin }: Repository,
  { agent, policy, tools, promoted }: SelectedAgent,
  dataset: Document | undefined,
): SpecSource {
  const used = [promoted, agent, policy, ...tools.flatMap(({ tool, fixture }) => [tool, fixture]), dataset];
  const { provider, model } = agent.value.spec.model;
  return {
    agent: nameOf(agent),
    dataset: dataset && nameOf(dataset),
    policy: `${policy.id}@${policy.value.metadata.version}`,
    model: `${provider}/${model}`,
    ...origin,
    files: Object.fromEntries(used.flatMap((document) => (document ? [[document.path, document.sha256]] : []))),
  };
}

/** Finds the agent and the dataset, and reports at once what is wrong with either name. */
export async function selectSpecs(
  { catalog }: Repository,
  { agent, dataset }: Partial<Pick<SpecRequest, "agent" | "dataset">>,
): Promise<{ selected?: SelectedAgent; dataset?: Document<DatasetSpec> }> {
  const problems: Problem[] = [];
  const found = {
    selected: agent === undefined ? undefined : await tryStep(problems, () => selectAgent(catalog, agent)),
    dataset: dataset === undefined ? undefined : await tryStep(problems, () => selectDataset(catalog, dataset)),
  };
  if (problems.length > 0) throw new InputError(problems);
  return found;
}

/** Validates the repository, and makes a project that lasts for as long as `use` takes. */
export async function withSpecProject<T>(request: SpecRequest, use: (project: SpecProject) => Promise<T>): Promise<T> {
  const repository = await loadRepository(request);
  const { selected, dataset } = (await selectSpecs(repository, request)) as {
    selected: SelectedAgent;
    dataset?: Document<DatasetSpec>;
  };
  const { agent, tools } = selected;
  const { show } = repository;
  const problems: Problem[] = [];
  const credentials = request.isLive
    ? await tryStep(problems, () => credentialsFor(agent.value.spec.model, process.env))
    : undefined;
  const audit = await tryStep(problems, () => auditPolicyIn(request.config, request.cwd));
  const plan = planOf(selected, credentials);
  const { timeoutSeconds } = plan;
  const running = dataset ? tools : [];
  const simulator = await tryStep(problems, () => simulatorFor(running, timeoutSeconds, process.env));
  const shell = running.find(({ tool }) => runningBuiltIn(tool.value)?.needsJail);
  if (shell) await tryStep(problems, () => assertJailWorks(show(shell.tool.path)));
  return withScratchFolder("agent", async (dir) => {
    const location = await tryStep(problems, () => writeAgentFolder(dir, plan, { ...request, specs: repository.dir }));
    if (!location || !simulator || problems.length > 0) throw new InputError(problems);
    const specs = { run_id: request.runId, ...sourceOf(repository, selected, dataset) };
    const fixtures = dataset ? fixturesOf(dataset, show(dataset.path), selected) : [];
    const warnings = lackingToolWarnings(fixtures, selected);
    const made: MadeProject = {
      loaded: { ...configOf(selected, plan, audit), dir, file: show(agent.path) },
      located: { name: specs.agent, root: dir, env: {}, location },
      plugins: running.length > 0 ? { simulators: { specs: simulator } } : undefined,
      origin: {
        agent_version: String(agent.number),
        commit: specs.commit,
        specs,
        ...(warnings.length > 0 && { warnings }),
      },
      fixtures,
    };
    return use({ made, specs, timeoutSeconds });
  });
}
