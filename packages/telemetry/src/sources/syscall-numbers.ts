// The numbers of the system calls that matter here, for each architecture as an audit record names it.
const X86_64 = `2:open 41:socket 42:connect 43:accept 44:sendto 46:sendmsg 49:bind 50:listen 51:getsockname
  56:clone 57:fork 58:vfork 59:execve 76:truncate 82:rename 83:mkdir 84:rmdir 85:creat 86:link 87:unlink 88:symlink 90:chmod 92:chown 94:lchown
  101:ptrace 105:setuid 106:setgid 113:setreuid 114:setregid 117:setresuid 119:setresgid 133:mknod 155:pivot_root
  161:chroot 165:mount 166:umount2 175:init_module 176:delete_module 188:setxattr 189:lsetxattr 197:removexattr
  198:lremovexattr 231:exit_group 246:kexec_load 257:openat 258:mkdirat 259:mknodat 260:fchownat 263:unlinkat
  264:renameat 265:linkat 266:symlinkat 268:fchmodat 272:unshare 288:accept4 304:open_by_handle_at 307:sendmmsg
  308:setns 311:process_vm_writev 313:finit_module 316:renameat2 321:bpf 322:execveat 429:move_mount 430:fsopen
  435:clone3 437:openat2 452:fchmodat2`;
const AARCH64 = `5:setxattr 6:lsetxattr 14:removexattr 15:lremovexattr 33:mknodat 34:mkdirat 35:unlinkat 36:symlinkat 37:linkat
  38:renameat 39:umount2 40:mount 41:pivot_root 45:truncate 51:chroot 53:fchmodat 54:fchownat 56:openat
  94:exit_group 97:unshare 104:kexec_load 105:init_module 106:delete_module 117:ptrace 143:setregid 144:setgid
  145:setreuid 146:setuid 147:setresuid 149:setresgid 198:socket 200:bind 201:listen 202:accept 203:connect
  204:getsockname 206:sendto 211:sendmsg 220:clone 221:execve 242:accept4 265:open_by_handle_at 268:setns 269:sendmmsg 271:process_vm_writev
  273:finit_module 276:renameat2 280:bpf 281:execveat 429:move_mount 430:fsopen 435:clone3 437:openat2
  452:fchmodat2`;
const I386 = `2:fork 5:open 8:creat 9:link 10:unlink 11:execve 14:mknod 15:chmod 16:lchown 21:mount 22:umount 23:setuid
  26:ptrace 38:rename 39:mkdir 40:rmdir 46:setgid 52:umount2 61:chroot 70:setreuid 71:setregid 83:symlink
  92:truncate 102:socketcall 120:clone 128:init_module 129:delete_module 164:setresuid 170:setresgid 182:chown
  190:vfork 193:truncate64 198:lchown32 203:setreuid32 204:setregid32 208:setresuid32 210:setresgid32 212:chown32
  213:setuid32 214:setgid32 217:pivot_root 226:setxattr 227:lsetxattr 235:removexattr 236:lremovexattr
  252:exit_group 295:openat 296:mkdirat 297:mknodat 298:fchownat 301:unlinkat 302:renameat 303:linkat 304:symlinkat
  306:fchmodat 310:unshare 342:open_by_handle_at 345:sendmmsg 346:setns 348:process_vm_writev 350:finit_module
  353:renameat2 357:bpf 358:execveat 359:socket 361:bind 362:connect 363:listen 364:accept4 367:getsockname
  369:sendto 370:sendmsg 429:move_mount 430:fsopen 435:clone3 437:openat2 452:fchmodat2`;

function tableOf(entries: string): Map<string, string> {
  return new Map(entries.split(/\s+/).map((entry) => entry.split(":") as [string, string]));
}

export const SYSCALL_NAMES: ReadonlyMap<string, ReadonlyMap<string, string>> = new Map([
  ["c000003e", tableOf(X86_64)],
  ["c00000b7", tableOf(AARCH64)],
  ["40000003", tableOf(I386)],
]);

/** On i386 one call stands for all those on sockets, and its first argument, in hex, says which. */
export const SOCKET_CALLS: ReadonlyMap<string, string> = tableOf(
  "1:socket 2:bind 3:connect 4:listen 5:accept 6:getsockname b:sendto 10:sendmsg 12:accept4 14:sendmmsg",
);
