// A hidden file is never masked by a mount, since that is lost on a rename and cannot cover a file that is yet to be
// made. Instead, the folder that holds it is rebuilt from its other entries.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { baseSandboxArgs } from "./bubblewrap.ts";
import { ancestorsOf, entriesOf, isWithin, linkTarget, resolveLinks } from "./paths.ts";

export interface FileView {
  readable: string[];
  /** These paths have their links resolved, as do those of `scratch`. */
  hidden: string[];
  /** Folders that start empty, and whose contents end with the sandbox. */
  scratch: string[];
}

/** The mount points that these options create, in a list of bwrap's arguments. */
function mountPoints(args: string[], options: string[]): string[] {
  return args.flatMap((arg, index) => (options.includes(arg) ? (args[index + 2] as string) : []));
}

/** The arguments of bwrap for a sandbox with this view of the machine's files. */
export function sandboxArgs({ readable, hidden, scratch }: FileView): string[] {
  const base = baseSandboxArgs();
  const system = mountPoints(base, ["--ro-bind", "--ro-bind-try"]);
  const isHidden = (path: string): boolean => hidden.some((each) => isWithin(path, each));
  const partlyHidden = new Set(
    hidden.filter((path) => !scratch.some((each) => isWithin(path, each))).flatMap(ancestorsOf),
  );
  const contentsOf = (folder: string): string[] =>
    entriesOf(folder).flatMap(({ name }): string[] => {
      const path = join(folder, name);
      if (isHidden(path)) return [];
      const target = linkTarget(path);
      if (target !== undefined) return ["--symlink", target, path];
      return partlyHidden.has(path) ? ["--dir", path, ...contentsOf(path)] : ["--ro-bind-try", path, path];
    });

  const followed = readable.map(resolveLinks);
  const wanted = new Set([...system, ...followed.map(({ real }) => real)]);
  const roots = [...wanted]
    .filter((path) => existsSync(path) && !isHidden(path) && !ancestorsOf(path).some((above) => wanted.has(above)))
    .sort();
  const rebuilt = roots.filter((path) => partlyHidden.has(path));
  const present = [...roots, ...mountPoints(base, ["--symlink"])];
  const isPresent = (path: string): boolean => present.some((top) => isWithin(path, top));
  const links = new Map(followed.flatMap(({ links }) => [...links]));
  return [
    ...base,
    ...roots.flatMap((path) => {
      if (partlyHidden.has(path)) return ["--tmpfs", path, ...contentsOf(path)];
      return system.includes(path) ? [] : ["--ro-bind", path, path];
    }),
    ...[...links].flatMap(([path, target]) => (isPresent(path) ? [] : ["--symlink", target, path])),
    ...scratch.flatMap((path) => (isPresent(path) && !isHidden(path) ? ["--tmpfs", path] : [])),
    ...[...rebuilt, "/"].flatMap((path) => ["--remount-ro", path]),
  ];
}
