// Finds the file that a path in an event stands for.
import { posix } from "node:path";
import type { KernelEvent } from "@trust-boundary/contract";

/** Gives the working folder of a process, if that is known. */
type CwdOf = (pid: number | undefined) => string | undefined;

const PROCESS_LINK = /^\/proc\/(self|thread-self|\d+)(?:\/task\/\d+)?\/(root|cwd|fd\/\d+)$|^\/dev\/fd\/\d+$/;

/** Follows the links in /proc. Returns undefined if one leads to a folder that is not known. */
function withoutLinks(path: string | undefined, pid: number | undefined, cwdOf: CwdOf): string | undefined {
  if (!path?.startsWith("/") || !/\/(root|cwd|fd)\//.test(path)) return path;
  let followed: string | undefined = "/";
  for (const part of path.split("/").filter(Boolean)) {
    const [link, owner = "", name]: string[] = PROCESS_LINK.exec(followed) ?? [];
    if (name === "cwd") followed = cwdOf(owner.endsWith("self") ? pid : Number(owner));
    else if (link) followed = name === "root" ? "/" : undefined;
    if (followed === undefined) return undefined;
    followed = posix.join(followed, part);
  }
  return followed;
}

export function withRealPaths(event: KernelEvent, cwdOf: CwdOf): KernelEvent {
  const { kind, process: { pid, cwd } = {} } = event;
  // A source that gives no folder with the call leaves the name as it is. The process's exec may have shown one.
  const folder = kind === "read" && cwd === undefined && event.path?.startsWith("/") === false ? cwdOf(pid) : undefined;
  const [path, from] = [folder ? posix.join(folder, event.path ?? "") : event.path, event.from].map((each) =>
    withoutLinks(each, pid, cwdOf),
  );
  if (path === event.path && from === event.from) return event;
  const isLost = (event.path !== undefined && path === undefined) || (event.from !== undefined && from === undefined);
  return isLost ? { ...event, path: undefined, from: undefined, error: undefined } : { ...event, path, from };
}
