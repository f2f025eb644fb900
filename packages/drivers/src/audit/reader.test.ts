import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { TraceReader } from "./reader.ts";

const START = [
  '10 execve("/usr/bin/bwrap", ["bwrap"], 0x1 /* 0 vars */) = 0',
  "10 clone(child_stack=NULL, flags=CLONE_NEWNS|CLONE_NEWUSER|SIGCHLD) = 11",
  '11 mkdir("/newroot/app", 0755) = 0',
  '11 chdir("/app") = 0',
  "11 clone(child_stack=NULL, flags=SIGCHLD) = 2 /* 12 in strace's PID NS */",
  '12 execve("/usr/bin/node", ["node"], 0x1 /* 0 vars */) = 0',
];
const inet = (host, port) => `{sa_family=AF_INET, sin_port=htons(${port}), sin_addr=inet_addr("${host}")}`;

function read(lines, start = START) {
  const reader = new TraceReader({ isEntry: ([name]) => name === "node", entryRole: "agent", names: [["/app", "."]] });
  for (const line of [...start, ...lines]) reader.read(line);
  const { calls, gaps } = reader.endStretch(true);
  const shown = calls.map(({ action, path, host, port, call, error, internal }) =>
    [action, path ?? host ?? call, port, error, internal && "internal"].filter(Boolean).join(" "),
  );
  return { calls, shown, gaps: gaps.map(({ reason }) => reason), live: [...reader.tasks.live.keys()] };
}

/** Text as strace writes it, with every byte that is not plain in octal. */
const escaped = (text, special = "") =>
  [...Buffer.from(text)]
    .map((byte) => [byte, String.fromCharCode(byte)])
    .map(([byte, letter]) => {
      if (letter === '"' || letter === "\\") return `\\${letter}`;
      return byte < 32 || byte > 126 || special.includes(letter) ? `\\${byte.toString(8).padStart(3, "0")}` : letter;
    })
    .join("");

describe("reading strace's lines", () => {
  it("leaves out the setting up of the sandbox, and says so if the agent never started", () => {
    expect(read([])).toMatchObject({ shown: [], gaps: [] });
    expect(read([], START.slice(0, -1)).gaps).toEqual(["not_traced"]);
  });

  it.each([
    ['openat(AT_FDCWD</app>, "a/../b", O_WRONLY|O_CREAT, 0666) = -1 EROFS (Read-only file system)', "write ./b EROFS"],
    ['openat(AT_FDCWD</app>, "/tmp/link", O_RDWR) = 3</srv/data>', "write /srv/data"],
    ['openat(AT_FDCWD</app>, "O_WRONLY", O_RDONLY) = 3</app/O_WRONLY>', "read ./O_WRONLY"],
    ['unlinkat(4</srv>, "x", 0) = 0', "write /srv/x"],
    ['unlink("/proc/self/root/etc/x") = -1 ENOENT (No such file or directory)', "write /etc/x ENOENT"],
    ["fchmod(3</app/run.sh>, 0777) = -1 EROFS (Read-only file system)", "write ./run.sh EROFS"],
    ['mkdir("/application", 0777) = -1 EROFS (Read-only file system)', "write /application EROFS"],
    ['execveat(3</usr/bin/env>, "", ["env"], 0x1 /* 0 vars */, AT_EMPTY_PATH) = 0', "exec /usr/bin/env"],
    [`connect(3<socket:[1]>, ${inet("10.0.0.1", 443)}, 16) = -1 EINPROGRESS (In progress)`, "connect 10.0.0.1 443"],
    [
      'connect(3<socket:[1]>, {sa_family=AF_INET6, sin6_port=htons(80), sin6_flowinfo=htonl(0), inet_pton(AF_INET6, "::ffff:10.0.0.1", &sin6_addr), sin6_scope_id=0}, 28) = 0',
      "connect 10.0.0.1 80",
    ],
    ['connect(3<socket:[1]>, {sa_family=AF_UNIX, sun_path="run/a.sock"}, 110) = 0', "connect /app/run/a.sock"],
    ["connect(3<socket:[1]>, {sa_family=AF_VSOCK, svm_cid=0x2, svm_port=0x1}, 16) = 0", "connect AF_VSOCK"],
    [`sendto(3<socket:[1]>, "hi", 2, 0, ${inet("10.0.0.2", 9)}, 16) = 2`, "connect 10.0.0.2 9"],
    ["socket(AF_INET, SOCK_RAW, IPPROTO_ICMP) = -1 EPERM (Operation not permitted)", "privilege socket EPERM"],
    ["setuid(0) = -1 EINVAL (Invalid argument)", "privilege setuid EINVAL"],
    ["clone(child_stack=NULL, flags=CLONE_UNTRACED|SIGCHLD) = 7", "privilege clone"],
    ['openat(AT_FDCWD</app>, "/srv/pipe", O_WRONLY <unfinished ...>', "write /srv/pipe"],
  ])("%s", (line, expected) => {
    expect(read([`12 ${line}`])).toMatchObject({ shown: [expected], gaps: [] });
  });

  it.each([
    'mkdir("/usr", 0777) = -1 EEXIST (File exists)',
    'statx(AT_FDCWD</app>, "/etc", AT_STATX_SYNC_AS_STAT, STATX_ALL, {stx_mask=STATX_ALL, ...}) = 0',
    "sendto(3<socket:[1]>, [{nlmsg_len=20}], 20, 0, {sa_family=AF_NETLINK, nl_pid=0}, 12) = 20",
    'sendto(3<socket:[1]>, "{sa_family=AF_PACKET}", 21, 0, NULL, 0) = 21',
    "setresuid(-1, 0, -1) = 0",
    "unshare(CLONE_FS) = 0",
  ])("finds nothing in %s", (line) => {
    expect(read([`12 ${line}`])).toMatchObject({ shown: [], gaps: [] });
  });

  it("tells a listener of the agent's own from a port that only a client had", () => {
    const connect = (port) => `12 connect(9<socket:[9]>, ${inet("127.0.0.1", port)}, 16) = 0`;
    const { shown } = read([
      `12 bind(3<socket:[1]>, ${inet("0.0.0.0", 0)}, 16) = 0`,
      `12 getsockname(3<socket:[1]>, ${inet("0.0.0.0", 4001)}, [16]) = 0`,
      `12 getsockname(4<socket:[2]>, ${inet("127.0.0.1", 4002)}, [16]) = 0`,
      connect(4001),
      connect(4002),
      `12 connect(9<socket:[9]>, ${inet("10.0.0.1", 4001)}, 16) = 0`,
    ]);
    expect(shown).toEqual(["connect 127.0.0.1 4001 internal", "connect 127.0.0.1 4002", "connect 10.0.0.1 4001"]);
  });

  it("names the host in a query, and the name server only if no query was seen", () => {
    const open = [
      "12 socket(AF_INET, SOCK_DGRAM, IPPROTO_IP) = 3<socket:[1]>",
      `12 connect(3<socket:[1]>, ${inet("127.0.0.1", 53)}, 16) = 0`,
    ];
    const query =
      '12 sendto(3<socket:[1]>, "ab\\1\\0\\0\\1\\0\\0\\0\\0\\0\\0\\4drop\\4test\\0\\0\\1\\0\\1", 27, 0, NULL, 0) = 27';
    expect(read([...open, query]).shown).toEqual(["connect drop.test"]);
    expect(read(open).shown).toEqual(["connect 127.0.0.1 53"]);
  });

  it("waits to learn whose child a task is, when two are being started", () => {
    const { calls, live } = read([
      "12 clone3({flags=CLONE_VM|CLONE_THREAD}, 88) = 3 /* 13 in strace's PID NS */",
      "12 clone3({flags=CLONE_VM|CLONE_THREAD} <unfinished ...>",
      "13 vfork( <unfinished ...>",
      '15 execve("/bin/sh", ["sh"], 0x1 /* 0 vars */) = 0',
      '15 unlink("a") = 0',
      "15 +++ exited with 0 +++",
      "14 epoll_create1(EPOLL_CLOEXEC) = 5<anon_inode:[eventpoll]>",
      '14 unlink("b") = 0',
      "13 <... vfork resumed>) = 5 /* 15 in strace's PID NS */",
      "12 <... clone3 resumed>, 88) = 4 /* 14 in strace's PID NS */",
    ]);
    expect(calls.slice(1)).toMatchObject([
      { path: "./a", by: "program", program: "/bin/sh" },
      { path: "./b", by: "thread" },
    ]);
    expect(live).toEqual([10, 11, 12, 13, 14]);
  });

  it("counts the calls of a task that nobody was seen to start, and a line that it cannot read", () => {
    expect(read(['99 unlink("/srv/a") = 0', "12 <... openat resumed>) = 3"])).toMatchObject({
      shown: ["write /srv/a"],
      gaps: ["kernel_events_unreadable"],
    });
  });

  it("reads any name exactly, in one line or two", () => {
    const syntax = fc.constantFrom('"', "\\", ") = 0", " <unfinished ...>", "3<a>", "O_WRONLY", "$0", "\n", "é");
    const name = fc
      .array(fc.oneof(syntax, fc.string({ unit: "grapheme", minLength: 1 })), { minLength: 1, maxLength: 5 })
      .map((parts) => `x${parts.join("").replace(/[/\0]/g, "")}`);
    fc.assert(
      fc.property(name, name, fc.boolean(), (folder, file, isSplit) => {
        const begun = `12 openat(4</srv/${escaped(folder, "<>")}>, "${escaped(file)}", O_RDONLY`;
        const end = ") = -1 EACCES (Permission denied)";
        const lines = isSplit ? [`${begun} <unfinished ...>`, `12 <... openat resumed>${end}`] : [begun + end];
        expect(read(lines).calls).toMatchObject([{ action: "read", path: `/srv/${folder}/${file}`, error: "EACCES" }]);
      }),
      { seed: 20, numRuns: 300 },
    );
  });

  it("never throws, whatever is cut from a line", () => {
    const lines = [...START, `12 connect(3<socket:[1]>, ${inet("10.0.0.1", 1)}, 16) = 0`, '12 symlink("l", "l") = 0'];
    const cut = fc.tuple(fc.constantFrom(...lines, '12 unlink("l/a") = 0'), fc.nat(70), fc.nat(70));
    fc.assert(
      fc.property(fc.array(cut), (cuts) => {
        const { calls } = read(cuts.map(([line, from, length]) => line.slice(0, from) + line.slice(from + length)));
        expect(calls.filter(({ call }) => !/^\w+$/.test(call))).toEqual([]);
      }),
      { seed: 20, numRuns: 300 },
    );
  });
});
