// What each system call and kernel hook does. All the sources share these names.
import type { KernelEvent } from "@trust-boundary/contract";
import { integer } from "./fields.ts";

type Kind = KernelEvent["kind"];

const NAMES: Partial<Record<Kind | "open", string>> = {
  exec: "execve execveat sched_process_exec",
  fork: "fork vfork clone clone3 sched_process_fork",
  exit: "exit_group sched_process_exit procexit",
  open: "open openat openat2 open_by_handle_at security_file_open file_open",
  read: "vfs_read vfs_readv",
  write: `creat truncate truncate64 rename renameat renameat2 mkdir mkdirat rmdir unlink unlinkat link linkat symlink
    symlinkat chmod fchmodat fchmodat2 chown lchown chown32 lchown32 fchownat mknod mknodat setxattr lsetxattr removexattr
    lremovexattr vfs_write vfs_writev file_modification magic_write security_inode_unlink security_inode_rename
    security_inode_symlink security_inode_mknod security_path_truncate security_file_truncate security_path_unlink
    security_path_rmdir security_path_mkdir security_path_mknod security_path_rename security_path_symlink
    security_path_link security_path_chmod security_path_chown`,
  connect: `connect tcp_connect tcp_v4_connect tcp_v6_connect security_socket_connect socket_connect net_tcp_connect
    ip4_datagram_connect ip6_datagram_connect`,
  accept: "accept accept4 tcp_accept inet_csk_accept security_socket_accept socket_accept",
  privilege: `unshare setns mount umount umount2 move_mount fsopen pivot_root chroot ptrace process_vm_writev bpf
    init_module finit_module delete_module kexec_load security_sb_mount security_bpf create_user_ns`,
};
const KINDS = new Map(
  Object.entries(NAMES).flatMap(([kind, names]) => names.split(/\s+/).map((name) => [name, kind as Kind | "open"])),
);
/** O_WRONLY, O_RDWR, O_CREAT and O_TRUNC, which are the same on x86 and ARM. */
const WRITE_FLAGS = 0o1103;
/** The CLONE_NEW flags, each of which makes a namespace. */
const NEW_NAMESPACE = 0x7e020000;

export const SETS_ID = /^set(re|res|fs)?[ug]id(32)?$/;
export const HARD_LINK = /(^|_)link(at)?$/;
/** These take a relative name from a folder's descriptor, which is AT_FDCWD for the working folder. */
export const TAKES_FOLDER = /at2?$/;
export const AT_FDCWD = -100;
/** The address that these show is the socket's own. */
export const SHOWS_OWN_ADDRESS = /(^|_)(bind|listen|listen_start|getsockname)$/;
/** These reach a peer only if they are given an address. */
const SENDS = /^(sendto|sendmsg|sendmmsg|udp_sendmsg|udpv6_sendmsg)$/;

/** Takes off the prefixes of a system call's kernel symbol and of its tracepoint. */
export function callName(symbol: string): string {
  return symbol.toLowerCase().replace(/^(__(x64|arm64|ia32)_(compat_)?)?sys_(enter_)?/, "");
}

function opensToWrite(flags: unknown): boolean {
  const bits = integer(flags);
  if (bits !== undefined) return (bits & WRITE_FLAGS) !== 0;
  return [flags].flat().some((flag) => typeof flag === "string" && /O_(WRONLY|RDWR|CREAT|TRUNC)/.test(flag));
}

export function hasOldPath(call: string): boolean {
  return call.includes("rename") || HARD_LINK.test(call);
}

/** True of an open whose flags the source does not give. */
export function mayWrite(call: string, flags: unknown): true | undefined {
  return (call.startsWith("open") && flags === undefined) || undefined;
}

/** `signs` are whatever may show it: the hook's name, the socket's type or the protocol's name. */
export function protocolOf(...signs: unknown[]): KernelEvent["protocol"] {
  const all = signs.filter((sign) => typeof sign === "string").join(" ");
  if (/tcp|stream/i.test(all)) return "tcp";
  return /udp|dgram|datagram/i.test(all) ? "udp" : undefined;
}

export interface CallDetails {
  /** Those of an open or a clone, as a number or by name. */
  flags?: unknown;
  /** The user or group ids that it asks for. */
  ids?: (number | undefined)[];
  hasPeer?: boolean;
  /** That of a socket address, by name. */
  family?: unknown;
}

export function kindOfCall(call: string, { flags, ids = [], hasPeer, family }: CallDetails = {}): Kind {
  const kind = KINDS.get(call);
  if (kind === "open") return opensToWrite(flags) ? "write" : "read";
  if (kind === "fork" && ((integer(flags) ?? 0) & NEW_NAMESPACE) !== 0) return "privilege";
  if (kind === "connect" && (family === "AF_UNSPEC" || family === "AF_NETLINK")) return "other";
  if (kind) return kind;
  if (SETS_ID.test(call)) return ids.length === 0 || ids.includes(0) ? "privilege" : "other";
  return hasPeer && SENDS.test(call) ? "connect" : "other";
}
