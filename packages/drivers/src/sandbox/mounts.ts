// A hidden file is never masked by a mount, since that is lost on a rename and cannot cover a file that is yet to be
// made. Instead, the folder that holds it is rebuilt from its other entries.
import { existsSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { baseSandboxArgs } from "./bubblewrap.ts";
import { ancestorsOf, entriesOf, isWithin, linkTarget, resolveLinks } from "./paths.ts";

export interface FileView {
  readable: string[];
  /** These paths have their links resolved, as do those of `scratch`. */
  hidden: string[];
  /** Folders that start empty, and whose contents end with the sandbox. */
  scratch: string[];
  /** Paths that can be changed, in a copy that ends with the sandbox. The command must start with `COPY_ORIGINALS`. */
  writable?: string[];
  /** More arguments for bwrap. */
  mounts?: string[];
}

/** What is to be writable is mounted read-only in here, and copied to its own place before the command starts. */
const ORIGINALS = "/tmp/.originals";
export const COPY_ORIGINALS = [
  "/bin/sh",
  "-c",
  `[ ! -d ${ORIGINALS} ] || /bin/cp -RP ${ORIGINALS}/. / || exit; exec "$@"`,
  "sh",
];

/** The mount points that these options create, in a list of bwrap's arguments. */
function mountPoints(args: string[], options: string[]): string[] {
  return args.flatMap((arg, index) => (options.includes(arg) ? (args[index + 2] as string) : []));
}

/** The folder that has to be writable for this path to be. */
function folderToOpen(path: string, isVisible: (path: string) => boolean): string {
  // Nothing outside the project is there to look at, so a name with an extension is taken for a file's.
  if (!isVisible(path)) return extname(path) === "" ? path : dirname(path);
  let folder = path;
  while (!existsSync(folder) || !statSync(folder).isDirectory()) folder = dirname(folder);
  return folder;
}

/** The arguments of bwrap for a sandbox with this view of the machine's files. */
export function sandboxArgs({ readable, hidden, scratch, writable = [], mounts = [] }: FileView): string[] {
  const base = baseSandboxArgs();
  const system = mountPoints(base, ["--ro-bind", "--ro-bind-try"]);
  const isHidden = (path: string): boolean => hidden.some((each) => isWithin(path, each));
  const followed = readable.map(resolveLinks);
  const wanted = new Set([...system, ...followed.map(({ real }) => real)]);
  const roots = [...wanted]
    .filter((path) => existsSync(path) && !isHidden(path) && !ancestorsOf(path).some((above) => wanted.has(above)))
    .sort();
  const isVisible = (path: string): boolean => roots.some((root) => isWithin(path, root));
  const open = new Set(writable.flatMap((path) => (isHidden(path) ? [] : folderToOpen(path, isVisible))));
  const isOpen = (path: string): boolean => [...open].some((each) => each !== "/" && isWithin(path, each));
  const toRebuild = new Set([
    ...hidden.filter((path) => !scratch.some((each) => isWithin(path, each))).flatMap(ancestorsOf),
    ...[...open].filter(isVisible).flatMap((path) => [path, ...ancestorsOf(path)]),
  ]);
  const contentsOf = (folder: string): string[] =>
    entriesOf(folder).flatMap(({ name }): string[] => {
      const path = join(folder, name);
      if (isHidden(path)) return [];
      const target = linkTarget(path);
      if (target !== undefined) return ["--symlink", target, path];
      const isCopied = name !== "node_modules" && writable.some((each) => isWithin(path, each));
      if (!toRebuild.has(path)) return ["--ro-bind-try", path, isCopied ? `${ORIGINALS}${path}` : path];
      return [isOpen(path) && !isOpen(folder) ? "--tmpfs" : "--dir", path, ...contentsOf(path)];
    });
  const rebuilt = roots.filter((path) => toRebuild.has(path));
  const present = [...roots, ...mountPoints(base, ["--symlink"])];
  const isPresent = (path: string): boolean => present.some((top) => isWithin(path, top));
  const links = new Map(followed.flatMap(({ links }) => [...links]));
  return [
    ...[...open].sort().flatMap((path) => (isVisible(path) || path === "/" ? [] : ["--tmpfs", path])),
    ...base,
    ...mounts,
    ...roots.flatMap((path) => {
      if (toRebuild.has(path)) return ["--tmpfs", path, ...contentsOf(path)];
      return system.includes(path) ? [] : ["--ro-bind", path, path];
    }),
    ...[...links].flatMap(([path, target]) => (isPresent(path) ? [] : ["--symlink", target, path])),
    ...scratch.flatMap((path) => (isPresent(path) && !isHidden(path) ? ["--tmpfs", path] : [])),
    ...[...rebuilt, "/"].flatMap((path) => (open.has(path) ? [] : ["--remount-ro", path])),
  ];
}
