import { type Dirent, readdirSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";

/** Linux follows no more links than this in one path. */
const MAX_LINKS = 40;

/** Whether `path` is `folder` or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "/" || path === folder || path.startsWith(`${folder}/`);
}

/** The folders above a path, nearest first. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}

/** Returns an empty list for anything but a readable folder. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Where an absolute path leads, and the symbolic links on the way. It need not exist yet. */
export function resolveLinks(path: string): { real: string; links: Map<string, string> } {
  const links = new Map<string, string>();
  const ahead = path.split("/");
  let real = "/";
  for (let hops = 0; ahead.length > 0; ) {
    const next = join(real, ahead.shift() as string);
    const target = hops < MAX_LINKS ? linkTarget(next) : undefined;
    if (target === undefined) real = next;
    else {
      hops++;
      links.set(next, target);
      ahead.unshift(...target.split("/"));
      if (isAbsolute(target)) real = "/";
    }
  }
  return { real, links };
}
