import type { Problem } from "@trust-boundary/contract";
import { fetchCommit, labelOf, type Pin, withLinksResolved, withScratchFolder } from "@trust-boundary/project/pinned";
import { isAmongSpecs, isYaml, notFollowed, withinSizeLimits } from "./layout.ts";
import type { Source } from "./source.ts";

/** Reads the specs of one commit from git's objects. No file of the repository is written to disk. */
export function readCommit(pin: Pin): Promise<Source> {
  return withScratchFolder("specs", async (dir) => {
    const commit = await fetchCommit(pin, dir);
    const entries = (await withLinksResolved(commit))
      .filter(([path]) => isAmongSpecs(path))
      .map(([path, entry]) => ({ path, ...entry }));
    const problems: Problem[] = entries.flatMap(({ path, kind }) => (kind === "file" ? [] : notFollowed(path, kind)));
    const wanted = withinSizeLimits(
      entries.filter(({ path, kind }) => kind === "file" && isYaml(path)),
      problems,
    );
    const contents = await commit.read(wanted.map(({ object }) => object));
    return {
      files: wanted.map(({ path }, index) => ({ path, bytes: contents[index] as Buffer })),
      problems,
      origin: { repository: pin.shown, state: "pinned", commit: pin.commit },
      label: labelOf(pin),
    };
  });
}
