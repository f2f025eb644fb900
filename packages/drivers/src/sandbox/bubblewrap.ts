import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

export { killGroup } from "../core/kill-group.ts";
export { onlyStreams } from "./descriptors.ts";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/** What programs need of /etc in order to start. The rest of it may hold secrets. */
const SETTINGS = ["/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime"];

/** For an audit. Without it `localhost` has no address, and a connection to it would fail before the kernel saw its port. */
export const HOSTS_MOUNT = ["--ro-bind-try", "/etc/hosts", "/etc/hosts"];

export const INSTALL_BUBBLEWRAP = "Install bubblewrap, as with: apt-get install bubblewrap. It runs only on Linux.";

/** npx puts the project's own programs first on the PATH, so those are skipped: one could pose as bwrap. */
export function findSystemProgram(name: "bwrap" | "strace"): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("node_modules"))
    .map((folder) => join(folder, name))
    .find(existsSync);
}

/** The arguments of bwrap for a sandbox with only the system's programs, read-only, and no network or privilege. */
export function baseSandboxArgs(): string[] {
  const system = SYSTEM.flatMap((path) => {
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (!found) return [];
    return found.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
  });
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...system,
    ...SETTINGS.flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
  ];
}
