// Sample records of each tool, each with the event that it must be read as.
import { expect } from "vitest";
import {
  audit,
  builtInGadget,
  CONTAINER,
  falco,
  gadget,
  hex,
  kprobe,
  kubearmor,
  line,
  NS,
  TIME,
  tetragon,
  traceeFlat,
  traceeNested,
} from "./kernel-events.ts";

const write = { kind: "write", path: "/app/out" };
const connect = { kind: "connect", peer: { host: "192.0.2.7", port: 443 } };
const inPod = { process: { pid: 30, ppid: 20 }, namespace: "shop", pod: "agent" };
const X64 = "arch=c000003e syscall=";
const auditd = (call: string, ...records: string[]): string => audit(1, call, ...records).join("\n");

/** What each record shows, its text, and what it has to be read as. */
export const RECORDS: [string, string, object][] = [
  [
    "Tetragon: a program",
    tetragon("process_exec"),
    {
      ...inPod,
      source: "tetragon",
      kind: "exec",
      time: TIME,
      time_ns: NS,
      argv: ["/bin/tool", "-c", "two words"],
      pod_uid: "uid-1",
      container: CONTAINER,
      process: { pid: 30, ppid: 20, ancestors: [10] },
    },
  ],
  [
    "Tetragon: a program that was running already",
    tetragon("process_exec", { process: { pid: 1, flags: "procFS" } }),
    { kind: "other" },
  ],
  [
    "Tetragon: an old path",
    kprobe("security_file_permission", [{ file_arg: { path: "app/out" } }, { int_arg: 2 }], {
      return: { int_arg: -13 },
    }),
    { ...write, error: "EACCES" },
  ],
  [
    "Tetragon: a read",
    kprobe("security_file_permission", [{ file_arg: { path: "/a" } }, { int_arg: 4 }]),
    { kind: "read", path: "/a" },
  ],
  [
    "Tetragon: a write to a pipe",
    kprobe("security_file_permission", [{ file_arg: {} }, { int_arg: 2 }]),
    { kind: "other" },
  ],
  [
    "Tetragon: openat",
    kprobe("__arm64_sys_openat", [{ int_arg: -100 }, { string_arg: "out" }, { int_arg: 0o101 }]),
    write,
  ],
  [
    "Tetragon: a name under a descriptor",
    kprobe("__x64_sys_unlinkat", [{ int_arg: 5 }, { string_arg: "out" }]),
    { kind: "write", path: "out" },
  ],
  [
    "Tetragon: a socket",
    kprobe("tcp_connect", [{ sock_arg: { saddr: "192.0.2.1", sport: 9, daddr: "192.0.2.7", dport: 443 } }]),
    connect,
  ],
  [
    "Tetragon: an address",
    kprobe("security_socket_connect", [
      { sock_arg: { daddr: "0.0.0.0" } },
      { sockaddr_arg: { family: "AF_INET6", addr: "::ffff:192.0.2.7", port: 443 } },
    ]),
    connect,
  ],
  [
    "Tetragon: a kill",
    kprobe("__x64_sys_unshare", [], { action: "KPROBE_ACTION_SIGKILL", policy_name: "p" }),
    { kind: "privilege", alert: { rule: "p", fails: true } },
  ],
  [
    "Tetragon: a rate limit",
    line({ rate_limit_info: { number_of_dropped_process_events: "7" }, time: TIME }),
    { kind: "lost", loss: { count: 7 } },
  ],
  [
    "Tetragon: a throttle",
    line({ process_throttle: { type: "THROTTLE_START", cgroup: "c" }, time: TIME }),
    { kind: "lost", loss: { of: "c", after_s: undefined } },
  ],
  ["Tetragon: a new kind", tetragon("process_novel"), { kind: "unreadable", source: "tetragon" }],
  [
    "Falco: a write",
    falco({ "evt.type": "openat", "evt.is_open_write": true, "fd.name": "/app/out" }),
    { ...write, source: "falco", time_ns: NS, alert: { fails: true }, pod_uid: undefined },
  ],
  [
    "Falco: IPv6",
    falco({ "evt.type": "connect", "evt.res": "EINPROGRESS", "fd.name": "2001:db8::1:9->2001:db8::7:443" }),
    { kind: "connect", peer: { host: "2001:db8::7", port: 443 }, error: undefined },
  ],
  [
    "Falco: a note on the host",
    falco({ "container.id": "host" }, { priority: "Informational" }),
    { container: undefined, alert: { fails: false } },
  ],
  [
    "Falco: a drop",
    falco({ n_drops: "3" }, { rule: "Falco internal: syscall event drop" }),
    { kind: "lost", loss: { count: 3 } },
  ],
  [
    "Tracee: flags as a number",
    traceeFlat("security_file_open", { pathname: "/app/out", flags: 0o1101 }),
    { ...write, ...inPod, source: "tracee", time_ns: NS, pod_uid: "uid-1" },
  ],
  [
    "Tracee: an old pod",
    traceeFlat(
      "security_socket_connect",
      { remote_addr: { sin_addr: "192.0.2.7", sin_port: "443" } },
      { kubernetes: undefined, podUID: "uid-2" },
    ),
    { ...connect, pod_uid: "uid-2" },
  ],
  ["Tracee: a thread's end", traceeFlat("sched_process_exit", { process_group_exit: false }), { kind: "other" }],
  ["Tracee: a fork", traceeFlat("sched_process_fork", { child_pid: 31 }), { kind: "fork", child: 31 }],
  [
    "Tracee: a signature",
    traceeFlat("x", {}, { metadata: { Properties: { Severity: 3, signatureName: "S" } } }),
    { alert: { rule: "S", fails: true } },
  ],
  [
    "Tracee: nested",
    traceeNested("execve", [
      { name: "pathname", str: "/bin/ls" },
      { name: "argv", str_array: { value: ["ls"] } },
      { name: "returnValue", int64: "-2" },
    ]),
    { ...inPod, kind: "exec", path: "/bin/ls", argv: ["ls"], error: "ENOENT", time_ns: NS, pod_uid: "uid-1" },
  ],
  [
    "Tracee: nested, with wrappers",
    traceeNested("connect", [{ name: "addr", sockaddr: { sin_addr: "192.0.2.7", sin_port: 443 } }], {
      timestamp: { seconds: 1772359200, nanos: 5 },
      workload: { process: { host_pid: { value: 30 } } },
    }),
    { ...connect, time_ns: "1772359200000000005", process: { pid: 30 } },
  ],
  [
    "Tracee: its log",
    '{"level":"warn","ts":1772359200.5,"msg":"Lost 12 events"}',
    { kind: "lost", loss: { count: 12 } },
  ],
  [
    "KubeArmor: a program",
    kubearmor("Process", "/bin/ls -l", "syscall=SYS_EXECVE"),
    {
      ...inPod,
      source: "kubearmor",
      kind: "exec",
      path: "/bin/ls",
      time_ns: NS,
      container: CONTAINER,
      alert: undefined,
    },
  ],
  ["KubeArmor: a write", kubearmor("File", "out", "syscall=SYS_OPENAT fd=-100 flags=O_WRONLY|O_CREAT"), write],
  [
    "KubeArmor: connect",
    kubearmor("Network", "sin_port=443 sa_family=AF_INET sin_addr=192.0.2.7", "syscall=SYS_CONNECT fd=3"),
    connect,
  ],
  [
    "KubeArmor: a kprobe",
    kubearmor("Network", "remoteip=192.0.2.7 port=443 protocol=TCP", "kprobe=tcp_connect domain=AF_INET"),
    connect,
  ],
  [
    "KubeArmor: a block",
    kubearmor("File", "/a", "lsm=FILE_OPEN", {
      Type: "MatchedPolicy",
      PolicyName: "p",
      Action: "Block",
      Result: "Permission denied",
    }),
    { error: "EACCES", alert: { rule: "p", fails: true } },
  ],
  [
    "KubeArmor: an audit",
    kubearmor("File", "/a", "syscall=SYS_OPEN", { Type: "MatchedPolicy", PolicyName: "p", Action: "Audit" }),
    { alert: { fails: false } },
  ],
  [
    "KubeArmor: a throttle",
    kubearmor("AlertThreshold", "", "", { DroppingAlertsInterval: 20 }),
    { kind: "lost", loss: { after_s: 20 } },
  ],
  [
    "Inspektor Gadget: a program",
    gadget({ args: "ls\u00a0two words", exepath: "/bin/ls", error: "" }),
    {
      ...inPod,
      source: "inspektor-gadget",
      kind: "exec",
      path: "/bin/ls",
      argv: ["ls", "two words"],
      time_ns: NS,
      error: undefined,
    },
  ],
  ["Inspektor Gadget: an open", gadget({ fname: "out", fpath: "/app/out", flags: "O_RDWR" }), write],
  ["Inspektor Gadget: TCP", gadget({ type: "connect", dst: { addr: "192.0.2.7", port: 443 } }), connect],
  ["Inspektor Gadget: a close", gadget({ type: "close", dst: { addr: "192.0.2.7", port: 443 } }), { kind: "other" }],
  [
    "Inspektor Gadget: built-in exec",
    builtInGadget({ args: ["/bin/ls", "-l"], ppid: 20, ret: 0 }),
    { ...inPod, kind: "exec", path: "/bin/ls", time_ns: NS },
  ],
  [
    "Inspektor Gadget: built-in open",
    builtInGadget({ path: "/app/out", flags: ["O_WRONLY"], err: 30 }),
    { ...write, error: "EROFS" },
  ],
  ["Inspektor Gadget: built-in tcpconnect", builtInGadget({ dst: { addr: "192.0.2.7", port: 443 } }), connect],
  [
    "Inspektor Gadget: a built-in warning",
    line({ type: "warn", message: "lost 4 samples" }),
    { kind: "lost", loss: { count: 4 } },
  ],
  [
    "Inspektor Gadget: its log",
    'time="2026-03-01T10:00:00Z" level=warning msg="reading event: lost 9 samples"',
    { kind: "lost", loss: { count: 9 } },
  ],
  [
    "auditd: a new file",
    auditd(
      `${X64}257 success=yes exit=3 a0=ffffff9c a1=1 a2=241 a3=1b6`,
      'PATH item=0 name="/app" nametype=PARENT',
      'PATH item=1 name="out" nametype=CREATE',
    ),
    {
      ...write,
      source: "auditd",
      call: "openat",
      time: "2026-03-01T10:00:00.123000000Z",
      process: { pid: 30, ppid: 20, uid: 1000 },
    },
  ],
  [
    "auditd: aarch64, with a name in hex",
    auditd(
      "arch=c00000b7 syscall=56 success=no exit=-30 a0=ffffffffffffff9c a1=1 a2=2 a3=0",
      `PATH item=0 name=${hex("é b")} nametype=NORMAL`,
    ),
    { kind: "write", call: "openat", path: "/app/é b", error: "EROFS" },
  ],
  [
    "auditd: a name under a descriptor",
    auditd(
      `${X64}263 success=yes exit=0 a0=4 a1=1 a2=0 a3=0`,
      'PATH item=0 name="/app" nametype=PARENT',
      'PATH item=1 name="out" nametype=DELETE',
    ),
    { kind: "write", call: "unlinkat", path: "out" },
  ],
  [
    "auditd: a rename",
    auditd(
      `${X64}82 success=yes exit=0 a0=1 a1=1 a2=0 a3=0`,
      'PATH item=0 name="/tmp/" nametype=PARENT',
      'PATH item=3 name="out" nametype=CREATE',
      'PATH item=2 name="/tmp/a" nametype=DELETE',
    ),
    { ...write, call: "rename", from: "/tmp/a" },
  ],
  [
    "auditd: openat2",
    auditd(
      `${X64}437 success=yes exit=3 a0=ffffff9c a1=1 a2=1 a3=18`,
      "OPENAT2 oflag=0101 mode=0600 resolve=0x0",
      'PATH item=0 name="out" nametype=NORMAL',
    ),
    write,
  ],
  [
    "auditd: i386's socketcall",
    auditd(
      "arch=40000003 syscall=102 success=no exit=-115 a0=3 a1=1 a2=0 a3=0",
      "SOCKADDR saddr=020001BBC00002070000000000000000",
    ),
    { ...connect, call: "connect", error: undefined },
  ],
  [
    "auditd: IPv6, enriched",
    auditd(
      `${X64}42 success=yes exit=0 a0=3 a1=1 a2=1c a3=0\x1dARCH=x86_64 SYSCALL=connect UID="ann"`,
      `SOCKADDR saddr=0A0001BB0000000020010DB8${"0".repeat(23)}700000000\x1dSADDR={ saddr_fam=inet6 laddr=2001:db8::7 lport=443 }`,
    ),
    { kind: "connect", call: "connect", peer: { host: "2001:db8::7", port: 443 } },
  ],
  [
    "auditd: another architecture, enriched",
    auditd("arch=80000016 syscall=303 success=yes exit=0 a0=0\x1dARCH=s390x SYSCALL=unshare"),
    { kind: "privilege" },
  ],
  [
    "auditd: another architecture, raw",
    auditd("arch=80000016 syscall=303 success=yes exit=0 a0=0"),
    { kind: "unreadable" },
  ],
  [
    "auditd: a long argument",
    auditd(
      `${X64}59 success=yes exit=0 a0=1 a1=1 a2=1 a3=0`,
      `EXECVE argc=2 a0="sh" a1_len=8 a1[0]=${hex("a ")}`,
      `EXECVE a1[1]=${hex("bc")}`,
      'PATH item=0 name="./sh" nametype=NORMAL',
    ),
    { kind: "exec", call: "execve", path: "/app/sh", argv: ["sh", "a bc"] },
  ],
  [
    "auditd: a new namespace",
    auditd(`${X64}56 success=yes exit=31 a0=10000011 a1=0 a2=0 a3=0`),
    { kind: "privilege", call: "clone" },
  ],
  [
    "auditd: giving up root",
    auditd(`${X64}105 success=yes exit=0 a0=3e8 a1=0 a2=0 a3=0`),
    { kind: "other", call: "setuid" },
  ],
  [
    "auditd: a name that is cut off",
    auditd(`${X64}2 success=yes exit=3 a0=1 a1=0`, 'PATH item=0 name="/etc/sh'),
    { kind: "unreadable" },
  ],
  ["auditd: a record with no call", 'type=PATH msg=audit(1772359200.123:1): item=0 name="/a"', { kind: "unreadable" }],
  ["auditd: its status", "lost 5", { kind: "lost", loss: { count: 5 } }],
  [
    "auditd: interpreted",
    "type=SYSCALL msg=audit(03/01/26 10:00:00.123:1) : arch=x86_64",
    { kind: "unreadable", message: expect.stringContaining("--raw") },
  ],
  ["a time since boot", builtInGadget({ args: [], timestamp: 6000000000000 }), { kind: "unreadable" }],
  ["other JSON", '{"hello":1}', { kind: "unreadable", source: undefined }],
];
