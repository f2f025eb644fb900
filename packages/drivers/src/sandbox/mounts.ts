// Nothing is covered up, since a cover is lost when its file is renamed and cannot be put on one that is yet to be
// made. A folder that holds something hidden, or will, is rebuilt from its other entries instead.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { emptyRoom } from "./bubblewrap.ts";
import { ancestorsOf, entriesOf, follow, isWithin, linkTarget } from "./paths.ts";

export interface View {
  readable: string[];
  writable: string[];
  /** Real paths. */
  hidden: string[];
  /** Real paths of folders that start empty, and whose contents end with the sandbox. */
  scratch: string[];
}

/** The places that some arguments of bwrap fill, by one of these options. */
function placesOf(args: string[], options: string[]): string[] {
  return args.flatMap((arg, index) => (options.includes(arg) ? (args[index + 2] as string) : []));
}

/** The arguments of bwrap for an empty room with this view of the machine's files. */
export function roomWith({ readable, writable, hidden, scratch }: View): string[] {
  const room = emptyRoom();
  const system = placesOf(room, ["--ro-bind", "--ro-bind-try"]);
  const isHidden = (path: string): boolean => hidden.some((each) => isWithin(path, each));
  const mixed = new Set(hidden.filter((path) => !scratch.some((each) => isWithin(path, each))).flatMap(ancestorsOf));
  const contentsOf = (folder: string): string[] =>
    entriesOf(folder).flatMap(({ name }): string[] => {
      const path = join(folder, name);
      if (isHidden(path)) return [];
      const target = linkTarget(path);
      if (target !== undefined) return ["--symlink", target, path];
      return mixed.has(path) ? ["--dir", path, ...contentsOf(path)] : ["--ro-bind-try", path, path];
    });

  const followed = [...readable, ...writable].map(follow);
  const wanted = new Set([...system, ...readable.map((path) => follow(path).real)]);
  const tops = [...wanted]
    .filter((path) => existsSync(path) && !isHidden(path) && !ancestorsOf(path).some((above) => wanted.has(above)))
    .sort();
  const rebuilt = tops.filter((path) => mixed.has(path));
  const present = [...tops, ...placesOf(room, ["--symlink"])];
  const isPresent = (path: string): boolean => present.some((top) => isWithin(path, top));
  const links = new Map(followed.flatMap(({ links }) => [...links]));
  const open = writable.map((path) => follow(path).real);
  const breach = open.find((path) => mixed.has(path) || isHidden(path));
  if (breach !== undefined) throw new Error(`${breach} holds what the agent must not see, so it cannot be writable.`);
  return [
    ...room,
    ...tops.flatMap((path) => {
      if (mixed.has(path)) return ["--tmpfs", path, ...contentsOf(path)];
      return system.includes(path) ? [] : ["--ro-bind", path, path];
    }),
    ...[...links].flatMap(([path, target]) => (isPresent(path) ? [] : ["--symlink", target, path])),
    ...scratch.flatMap((path) => (isPresent(path) && !isHidden(path) ? ["--tmpfs", path] : [])),
    ...open.flatMap((path) => ["--bind", path, path]),
    ...[...rebuilt, "/"].flatMap((path) => ["--remount-ro", path]),
  ];
}
