import { resolve } from "node:path";
import type { Fixture } from "@trust-boundary/contract";
import { Spool } from "@trust-boundary/contract/spool";
import type { WriterOptions } from "@trust-boundary/evidence";
import {
  idFilter,
  type LoadedFixture,
  nothingMatched,
  type Project,
  readFixtures,
  withVariants,
} from "@trust-boundary/project";
import type { RunOptions } from "../core/options.ts";
import { openProject } from "./open-project.ts";
import { Recordings } from "./recordings.ts";

export interface Prepared {
  project: Project;
  /** The fixtures can be iterated more than once. They are not an array, since they may not fit in memory. */
  fixtures: Iterable<LoadedFixture> & { readonly length: number };
  writerOptions: WriterOptions;
}

const MAX_BYTES_IN_MEMORY = 8 * 2 ** 20;

/** Reads and checks all that a run needs, short of loading the agent. */
export async function prepareRun(options: RunOptions): Promise<Prepared> {
  const { cwd, filter } = options;
  const isWanted = idFilter(filter);
  // A row holds an index into `files` and not a name, since a pinned suite's files are renamed after loading.
  const kept = new Spool<[fixture: Fixture, file: number, line: number]>();
  let anyId = "";
  const {
    project,
    more: files,
    writerOptions,
  } = await openProject(options, async ({ config, dir }) => {
    const given = options.fixtures.length > 0;
    const read: { file: string }[] = [];
    const patterns = given ? options.fixtures : [config.fixtures ?? []].flat();
    const keep = ({ fixture, file, line }: LoadedFixture): void => {
      if (read.at(-1)?.file !== file) read.push({ file });
      anyId ||= fixture.id;
      if (isWanted(fixture.id)) kept.push([fixture, read.length - 1, line]);
    };
    if (options.made) options.made.fixtures.forEach(keep);
    else await readFixtures(patterns, { base: given ? cwd : dir, cwd, config }, keep);
    return read;
  });
  if (kept.length === 0) throw nothingMatched(filter, anyId);
  // The fixtures are iterated three times before the first case starts, so they are kept in memory if they fit.
  const rows = kept.bytesOnDisk <= MAX_BYTES_IN_MEMORY ? [...kept] : kept;
  const fixtures = {
    length: kept.length,
    *[Symbol.iterator](): Generator<LoadedFixture> {
      for (const [fixture, file, line] of rows) yield { fixture, file: files[file]?.file as string, line };
    },
  };
  const hostOnly = [
    ...(project.hostOnly ?? []),
    ...files.map(({ file }) => resolve(cwd, file)),
    resolve(cwd, new Recordings(options.recordings, cwd, project.located).name),
  ];
  return {
    project: { ...project, hostOnly },
    fixtures: options.variants ? withVariants(fixtures) : fixtures,
    writerOptions,
  };
}
