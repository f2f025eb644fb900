// The calls by which code asks for more rights than it was started with, or hides from its tracer.
import type { Call } from "./lines.ts";

const ALWAYS = [
  ...["setns", "mount", "umount2", "pivot_root", "chroot", "fsopen", "open_tree", "move_mount", "open_by_handle_at"],
  ...["ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd", "bpf", "sethostname", "clock_settime"],
  ...["init_module", "finit_module", "delete_module", "kexec_load", "kexec_file_load", "reboot", "swapon"],
];
/** Shells and `posix_spawn` set the ids that they already have, which succeeds. */
const IF_REFUSED = ["setuid", "setgid", "setreuid", "setregid", "setresuid", "setresgid", "capset"];
const BY_FLAGS: Record<string, RegExp> = {
  unshare: /CLONE_NEW/,
  clone: /CLONE_(NEW|UNTRACED)/,
  clone3: /CLONE_(NEW|UNTRACED)/,
  // A listener would be asked about each call in place of the tracer.
  seccomp: /NEW_LISTENER/,
  socket: /^AF_PACKET|^AF_INET6?, SOCK_RAW/,
};

export const PRIVILEGE_CALLS = [...ALWAYS, ...IF_REFUSED, ...Object.keys(BY_FLAGS)];

export function asksForPrivilege({ name, flags, error }: Call): boolean {
  if (Object.hasOwn(BY_FLAGS, name)) return BY_FLAGS[name]?.test(flags) === true;
  return ALWAYS.includes(name) || (IF_REFUSED.includes(name) && error !== undefined);
}
