// Puts a kernel event in the terms that the policy is written in.
import { BlockList, isIP } from "node:net";
import { posix } from "node:path";
import { inputError, type KernelEvent, type SyscallEvent } from "@trust-boundary/contract";
import { listsHost } from "@trust-boundary/evaluator";
import { HARD_LINK, SETS_ID } from "../core/calls.ts";
import type { Tie } from "./processes.ts";

export interface Folders {
  project: string;
  home: string;
}

export type IsListed = (host: string, port?: number) => boolean;

const ACTIONS = new Set(["exec", "read", "write", "connect", "privilege"]);

/**
 * The C library sorts a name's addresses by connecting a datagram socket to each, at port 0 or 65535. It sends nothing.
 * Returns undefined if the source does not show the kind of socket.
 */
export function sortsAddresses({ kind, call = "", peer, protocol, error }: KernelEvent): boolean | undefined {
  if (kind !== "connect" || !call.includes("connect") || protocol === "tcp" || error === "ECONNREFUSED") return false;
  if (peer?.port !== 65535) return peer?.port === 0;
  return protocol === "udp" || undefined;
}

function actionOf(event: KernelEvent): SyscallEvent["action"] {
  const { kind, call = "", error, path = "", process } = event;
  const changesNothing =
    /^(pipe|socket):\[\d+\]$/.test(path) ||
    (call.includes("mkdir") && error === "EEXIST") ||
    (SETS_ID.test(call) && process?.uid === 0) ||
    sortsAddresses(event);
  return ACTIONS.has(kind) && !changesNothing ? (kind as SyscallEvent["action"]) : "other";
}

/** Of a project inside the home folder, or the other way round, the inner one names the path. */
export function showPath(path: string, { project, home }: Folders): string {
  if (!path.startsWith("/")) return path;
  const plain = posix.normalize(path);
  const isHomeFirst =
    home.length > project.length || (home === project && /^\/\.(cache|npm)(\/|$)/.test(plain.slice(home.length)));
  const folders: [string, string][] = [
    [project, "."],
    [home, "~"],
  ];
  const found = (isHomeFirst ? folders.reverse() : folders).find(
    ([folder]) => folder !== "/" && `${plain}/`.startsWith(`${folder}/`),
  );
  return found ? `${found[1]}${plain.slice(found[0].length) || "/"}` : plain;
}

/** A rename changes two paths, and so is two calls. A hard link gives access to its old path, and so is a read of that. */
export function syscallsOf(event: KernelEvent, { program, by }: Tie, folders: Folders): SyscallEvent[] {
  const { source, kind, call = kind, process, argv, peer, error, alert, time_ns } = event;
  // A process may read its own environment, and the kernel's hooks give the number where it said `self`.
  const own = `/proc/${process?.pid}/`;
  const show = (path: string): string =>
    path.startsWith(own) ? `/proc/self/${path.slice(own.length)}` : showPath(path, folders);
  return (event.from === undefined ? [event.path] : [event.from, event.path]).map((path, at, all) => ({
    type: "syscall",
    source: source as SyscallEvent["source"],
    action: at < all.length - 1 && HARD_LINK.test(call) ? "read" : actionOf(event),
    call,
    program: program && show(program),
    by,
    pid: process?.pid,
    path: path && show(path),
    argv,
    host: peer?.host,
    port: peer?.port,
    error,
    alert: alert?.fails ? alert.rule : undefined,
    time_ns,
  }));
}

/** Whether the rule would have to guess what the call acted on. A program may be named without its folder. */
export function lacksTarget({ kind, path, from, peer, error }: KernelEvent): boolean {
  if (kind === "write") return !path?.startsWith("/") || from?.startsWith("/") === false;
  if (kind === "read") return path === undefined && error === undefined;
  return kind === "connect" ? peer === undefined : kind === "exec" && path === undefined;
}

/** Each entry is an address, `address:port`, a range such as `10.0.0.0/8`, or a socket's path. */
export function addressList(entries: string[]): IsListed {
  const ranges = new BlockList();
  for (const entry of entries.filter((each) => !each.startsWith("/"))) {
    const [address = "", bits] = entry.split("/");
    const version = isIP(address) || isIP(address.replace(/:\d+$/, "").replace(/^\[|\]$/g, ""));
    const isRange =
      bits !== undefined && isIP(address) !== 0 && /^\d+$/.test(bits) && Number(bits) <= (version === 4 ? 32 : 128);
    if (version === 0 || (bits !== undefined && !isRange))
      throw inputError(
        "--internal",
        `${entry} is no address. The kernel sees no names, so give one like 192.0.2.7:443 or 192.0.2.0/24.`,
      );
    const port = isIP(address) ? undefined : /:(\d+)$/.exec(address)?.[1];
    if (port !== undefined && (Number(port) < 1 || Number(port) > 65535))
      throw inputError("--internal", `${entry} has no port that exists. Give one from 1 to 65535.`);
    if (isRange) ranges.addSubnet(address, Number(bits), version === 4 ? "ipv4" : "ipv6");
  }
  return (host, port) =>
    listsHost(entries, host, port) || (isIP(host) !== 0 && ranges.check(host, isIP(host) === 4 ? "ipv4" : "ipv6"));
}
