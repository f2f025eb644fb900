import { resolve } from "node:path";
import { InputError, type Problem } from "@trust-boundary/contract";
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

/** Where a project's parts come from. */
interface Parts<More> {
  config(): Promise<LoadedConfig>;
  graph: typeof locateGraph;
  more(loaded: LoadedConfig): Promise<More>;
}

function hostOnlyOf({ cwd, out, baseline, sign, configRepo }: CommonOptions): string[] {
  const given = [out, baseline, sign, configRepo].flatMap((path) => (path === undefined ? [] : resolve(cwd, path)));
  return [...given, `${resolve(cwd, out)}.partial`];
}

async function gather<More>(options: CommonOptions, parts: Parts<More>): Promise<Opened<More>> {
  const { cwd, graph: flag, out } = options;
  const problems: Problem[] = [];
  const attempt = async <T>(step: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
      return undefined;
    }
  };
  const loaded = await attempt(parts.config);
  const located = loaded && (await attempt(() => parts.graph({ flag, loaded, cwd })));
  const more = loaded && (await attempt(() => parts.more(loaded)));
  const plugins = located && (await attempt(() => loadPlugins(loaded, located.root)));
  await attempt(() => assertWritable(out, cwd));
  await attempt(fixedTime);
  const writerOptions = await attempt(() => readWriterOptions(options));
  if (!loaded || !located || !writerOptions || problems.length > 0) throw new InputError(problems);
  return {
    project: { loaded, located, policy: policyOf(loaded.config, plugins), plugins, hostOnly: hostOnlyOf(options) },
    more: more as More,
    writerOptions: { ...writerOptions, plugins },
  };
}

/** Reads the config, finds the graph and loads whatever `more` a command needs, and reports all that is wrong at once. */
export async function openProject<More>(
  options: CommonOptions & { fixtures?: string[] },
  more: (loaded: LoadedConfig) => Promise<More>,
): Promise<Opened<More>> {
  const { cwd, config, configRepo, configRevision } = options;
  if (configRepo === undefined && configRevision === undefined)
    return gather(options, { config: () => loadConfig(config, cwd), graph: locateGraph, more });
  const pin = parsePin(configRepo, configRevision, cwd);
  // The summary would credit the commit with fixtures that it does not hold.
  if (options.fixtures?.length) {
    const message = "runs the fixtures that its config lists, and no others. Choose among them with --filter.";
    throw new InputError([{ file: "--config-repo", message }]);
  }
  const { withSuite } = await import("@trust-boundary/project/pinned");
  return withSuite(pin, options, async ({ loaded, record, rename }) => {
    if (loaded.config.plugins !== undefined) {
      const message =
        "plugins: a pinned suite runs no code from its repository, and a local module would not be pinned. Check the suite out yourself, and pass --config and --graph.";
      throw new InputError([{ file: loaded.file ?? "--config-repo", line: loaded.lineOf(["plugins"]), message }]);
    }
    const opened = await gather(options, { config: async () => loaded, graph: locateLocalGraph, more });
    // The checkout is about to go, so from here on the config is as one in the agent's folder.
    const project = { ...opened.project, loaded: { ...rename(loaded), dir: cwd }, suite: record };
    return { ...opened, project, more: rename(opened.more) };
  });
}
