import { resolve } from "node:path";
import { InputError } from "@trust-boundary/contract";
import picomatch from "picomatch";
import type { Project } from "./agent.ts";
import type { Extras } from "./evidence/evidence.ts";
import { Recordings } from "./live/recordings.ts";
import { type LoadedFixture, loadFixtures } from "./load/index.ts";
import { openProject } from "./project.ts";
import type { RunOptions } from "./run.ts";
import { withVariants } from "./variants.ts";

export interface Prepared {
  project: Project;
  /** They can be gone through again, but there may be too many to hold in memory. */
  fixtures: Iterable<LoadedFixture> & { readonly length: number };
  extras: Extras;
}

function filtered(fixtures: LoadedFixture[], filter: string | undefined): LoadedFixture[] {
  if (filter === undefined) return fixtures;
  const matches = filter === "" ? () => false : picomatch(filter);
  const kept = fixtures.filter(({ fixture: { id } }) =>
    filter.startsWith("!") ? matches(id) && matches(id.slice(3)) : matches(id) || matches(id.slice(3)),
  );
  if (kept.length > 0) return kept;
  throw new InputError([
    {
      file: "--filter",
      message: `"${filter}" matches no fixture's id. Ids look like ${fixtures[0]?.fixture.id}, and * matches anything.`,
    },
  ]);
}

/** Reads and checks all that a run needs, short of loading the agent. */
export async function prepareRun(options: RunOptions): Promise<Prepared> {
  const { cwd } = options;
  const { project, more, extras } = await openProject(options, ({ config, dir }) => {
    const given = options.fixtures.length > 0;
    return loadFixtures(given ? options.fixtures : [config.fixtures ?? []].flat(), {
      base: given ? cwd : dir,
      cwd,
      config,
    });
  });
  const kept = filtered(more, options.filter);
  const hostOnly = [
    ...(project.hostOnly ?? []),
    ...new Set(more.map(({ file }) => resolve(cwd, file))),
    resolve(cwd, new Recordings(options.recordings, cwd, project.located).name),
  ];
  return { project: { ...project, hostOnly }, fixtures: options.variants ? withVariants(kept) : kept, extras };
}
