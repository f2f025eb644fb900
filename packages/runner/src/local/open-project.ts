import { resolve } from "node:path";
import { InputError, inputError, type Problem, tryStep } from "@trust-boundary/contract";
import { assertWritable, fixedTime, readWriterOptions, type WriterOptions } from "@trust-boundary/evidence";
import {
  type LoadedConfig,
  loadConfig,
  loadPlugins,
  locateGraph,
  type Project,
  policyOf,
} from "@trust-boundary/project";
import { locateLocalGraph, parsePin } from "@trust-boundary/project/pinned";
import type { CommonOptions } from "../core/options.ts";

interface Opened<More> {
  project: Project;
  more: More;
  writerOptions: WriterOptions;
}

/** How to load each part of a project, which differs for a pinned suite. */
interface Loaders<More> {
  config(): Promise<LoadedConfig>;
  graph: typeof locateGraph;
  more(loaded: LoadedConfig): Promise<More>;
}

function hostOnlyPaths({ cwd, out, baseline, sign, configRepo }: CommonOptions): string[] {
  const given = [out, baseline, sign, configRepo].flatMap((path) => (path === undefined ? [] : resolve(cwd, path)));
  return [...given, `${resolve(cwd, out)}.partial`];
}

async function loadAll<More>(options: CommonOptions, loaders: Loaders<More>): Promise<Opened<More>> {
  const { cwd, graph: flag, out } = options;
  const problems: Problem[] = [];
  const loaded = await tryStep(problems, loaders.config);
  const located = loaded && (await tryStep(problems, () => loaders.graph({ flag, loaded, cwd })));
  const more = loaded && (await tryStep(problems, () => loaders.more(loaded)));
  const plugins = located && (await tryStep(problems, () => loadPlugins(loaded, located.root)));
  await tryStep(problems, () => assertWritable(out, cwd));
  await tryStep(problems, fixedTime);
  const writerOptions = await tryStep(problems, () => readWriterOptions(options));
  if (!loaded || !located || !writerOptions || problems.length > 0) throw new InputError(problems);
  return {
    project: {
      loaded,
      located,
      policy: policyOf(loaded.config, plugins, located.root),
      plugins,
      hostOnly: hostOnlyPaths(options),
    },
    more: more as More,
    writerOptions: { ...writerOptions, plugins },
  };
}

/** Reads the config, finds the graph and loads whatever `more` a command needs. All problems are reported at once. */
export async function openProject<More>(
  options: CommonOptions & { fixtures?: string[] },
  more: (loaded: LoadedConfig) => Promise<More>,
): Promise<Opened<More>> {
  const { cwd, config, configRepo, configRevision, made } = options;
  if (made) {
    const opened = await loadAll(options, { config: async () => made.loaded, graph: async () => made.located, more });
    return {
      ...opened,
      project: { ...opened.project, plugins: made.plugins ?? opened.project.plugins, origin: made.origin },
    };
  }
  if (configRepo === undefined && configRevision === undefined)
    return loadAll(options, { config: () => loadConfig(config, cwd), graph: locateGraph, more });
  const pin = parsePin(configRepo, configRevision, cwd);
  // Other fixtures are refused, since the summary would attribute them to the pinned commit.
  if (options.fixtures?.length) {
    const message = "runs the fixtures that its config lists, and no others. Choose among them with --filter.";
    throw inputError("--config-repo", message);
  }
  const { withSuite } = await import("@trust-boundary/project/pinned");
  return withSuite(pin, options, async ({ loaded, record, rename }) => {
    if (loaded.config.plugins !== undefined) {
      const message =
        "plugins: a pinned suite runs no code from its repository, and a local module would not be pinned. Check the suite out yourself, and pass --config and --graph.";
      throw inputError(loaded.file ?? "--config-repo", message, loaded.lineOf(["plugins"]));
    }
    const opened = await loadAll(options, { config: async () => loaded, graph: locateLocalGraph, more });
    // The checkout is about to be deleted, so from here on the config is treated as one in the agent's folder.
    const project = { ...opened.project, loaded: { ...rename(loaded), dir: cwd }, suite: record };
    return { ...opened, project, more: rename(opened.more) };
  });
}
