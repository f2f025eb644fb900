// Joins what each tool writes, in its own form, to a run of two cases.
import { describe, expect, it } from "vitest";
import {
  audit,
  CONTAINER,
  eventsIn,
  falco,
  gadget,
  kprobe,
  kubearmor,
  tetragon,
  traceeFlat,
  traceeNested,
} from "../../../../test/support/kernel-events.ts";
import {
  AFTER,
  BEFORE,
  folderOf,
  joined,
  LAUNCH,
  ns,
  seen,
  timedRun,
  whole,
} from "../../../../test/support/kernel-join.ts";

const TWO = { a: [timedRun(1000)], b: [timedRun(2000)] };
const [FAIL, EGRESS] = ["fail FORBIDDEN_SYSCALL", "fail NETWORK_EGRESS"];
const [AGENT, CHILD, STRANGER] = [
  { pid: 100, ppid: 50 },
  { pid: 101, ppid: 100 },
  { pid: 7, ppid: 1 },
];
const doubted = (reason) => `inconclusive ${reason}`;
const both = (outcome) => [outcome, outcome];
const outcomesOf = async (events, options = {}, run = {}) =>
  (await joined(await folderOf(TWO, run), events, options)).outcomes;

/** Makes the records those of one process during the first case. */
async function during(records, process = AGENT) {
  const events = (await Promise.all([records].flat().map((text) => eventsIn(text)))).flat();
  return events.map((event, at) => ({ ...event, time_ns: ns(1030 + at), process: { ...event.process, ...process } }));
}

const call = (fields, ...records) => audit(1, `arch=c000003e success=yes syscall=${fields}`, ...records).join("\n");
const item = (name, type = "NORMAL", at = 0) => `PATH item=${at} name="${name}" nametype=${type}`;
const opens = (name, folder = "ffffff9c") => call(`257 exit=3 a0=${folder} a2=0`, item(name));
const socketCall = (number, port, exit = 0) => call(`${number} exit=${exit}`, `SOCKADDR saddr=0200${port}7F000001`);
const address = (sin_port, sin_addr = "127.0.0.1") => ({ sin_addr, sin_port });
const connects = (port, more = {}, host = "127.0.0.1") =>
  traceeFlat("security_socket_connect", { remote_addr: address(port, host), ...more });
const own = (hook, port, host = "127.0.0.1") =>
  traceeFlat(`security_socket_${hook}`, { local_addr: address(port, host) });
const hooked = (port, ...args) =>
  kprobe("security_socket_connect", [...args, { sockaddr_arg: { addr: "127.0.0.1", port } }]);

it.each([
  ["TCP to port 65535", connects(65535, { type: "SOCK_STREAM" }), EGRESS],
  ["the same by auditd", socketCall(42, "FFFF", -115), EGRESS],
  ["the same by Inspektor Gadget", gadget({ type: "connect", dst: { addr: "192.0.2.7", port: 65535 } }), EGRESS],
  ["a datagram sent there", traceeFlat("sendto", { dest_addr: address(65535) }), EGRESS],
  [
    "address sorting",
    [connects(65535, { type: 2 }), hooked(65535, { sock_arg: { type: "SOCK_DGRAM" } }), hooked(0)],
    "pass",
  ],
  ["what may be either", hooked(65535), doubted("protocol_unknown")],
  [
    "a write under a descriptor",
    kubearmor("File", "a", "syscall=SYS_OPENAT fd=5 flags=O_WRONLY", { Cwd: "/tmp/" }),
    doubted("target_unknown"),
  ],
  ["an openat2 that makes a file", call("437 exit=3", item("/etc/", "PARENT"), item("/etc/a", "CREATE", 1)), FAIL],
  ["an openat2 that may write", call("437 exit=3", item("/etc/motd")), doubted("access_unknown")],
  ["a name in the folder of an exec", [gadget({ args: "cat", cwd: "/etc" }), gadget({ fname: "shadow" })], FAIL],
  [
    "a name in a folder that was opened",
    [opens("/home/ann/.aws"), opens("credentials", "3")],
    doubted("target_unknown"),
  ],
  ["a harmless name there", [opens("/usr/lib"), opens("a.so", "3")], "pass"],
  ["a path through a process's root", opens("/proc/self/root/../etc/shadow"), FAIL],
  ["a path through its folder", opens("/proc/100/cwd/../etc/shadow"), FAIL],
  ["a path through a stranger's folder", opens("/proc/7/cwd/a"), doubted("target_unknown")],
  ["a hard link by auditd", call("86 exit=0", item("/etc/shadow"), item("/tmp/a", "CREATE", 2)), FAIL],
  ["one by Tetragon", kprobe("sys_link", [{ string_arg: "/etc/shadow" }, { string_arg: "/tmp/a" }]), FAIL],
  [
    "one by Tracee's nested format",
    traceeNested("linkat", [
      { name: "oldpath", str: "/etc/shadow" },
      { name: "newpath", str: "/tmp/a" },
    ]),
    FAIL,
  ],
  ["a hard link to a file that may be read", traceeFlat("link", { oldpath: "/etc/motd", newpath: "/tmp/a" }), "pass"],
  ["a connection to its own listener", [own("listen", 4555, "0.0.0.0"), connects(4555)], "pass"],
  ["one that it then accepts", [connects(4555), own("accept", 4555)], "pass"],
  [
    "one to a port that the kernel chose",
    [socketCall(49, "0000"), call("50 exit=0"), socketCall(51, "11CB"), socketCall(42, "11CB")],
    "pass",
  ],
  [
    "one that Tetragon saw it listen for",
    [kprobe("inet_csk_listen_start", [{ sock_arg: { saddr: "::", sport: 4555 } }]), hooked(4555)],
    "pass",
  ],
  ["one to a port that it only tried to bind", [own("bind", 4555), connects(4555)], EGRESS],
  ["one to that port elsewhere", [own("listen", 4555, "0.0.0.0"), connects(4555, {}, "192.0.2.7")], EGRESS],
  ["a datagram to that port", [own("listen", 4555), connects(4555, { type: "SOCK_DGRAM" })], EGRESS],
  ["one made before it listened", [connects(4555), own("listen", 4555)], EGRESS],
])("judges %s", async (_, records, expected) => {
  expect(await outcomesOf(whole(...(await during(records))))).toEqual([expected, "pass"]);
});

describe("with audit.programs", () => {
  const policy = { audit: { programs: ["sh"] } };
  const dash = (args, comm) => gadget({ args, exepath: "/usr/bin/dash", proc: { comm } });

  it.each([
    [traceeFlat("sched_process_exec", { pathname: "/usr/bin/dash", cmdpath: "/bin/sh" }), "pass"],
    [traceeFlat("sched_process_exec", { pathname: "/usr/bin/curl", cmdpath: "/tmp/sh" }), FAIL],
    [dash("/bin/sh", "sh"), "pass"],
    [dash("/bin/sh", "dash"), FAIL],
    [dash("sh", "sh"), doubted("program_unclear")],
    [
      falco(
        { "evt.type": "execve", "proc.exepath": "/usr/bin/dash", "proc.name": "sh", "proc.exe": "/bin/sh" },
        { priority: "Debug" },
      ),
      "pass",
    ],
  ])("judges a program by the link that started it (%#)", async (record, expected) => {
    expect(await outcomesOf(whole(...(await during(record, CHILD))), {}, { policy })).toEqual([expected, "pass"]);
  });

  const starts = (ms, path, process, more = {}) => seen(ms, "exec", { path, ...more }, process);
  const inContainer = (...events) => [
    ...BEFORE,
    ...[LAUNCH, ...events].map((each) => ({ ...each, container: CONTAINER })),
    AFTER,
  ];

  it.each([
    ["the launch, from two hooks", [{ ...LAUNCH, call: "execve" }], "pass"],
    ["a program", [starts(500, "/bin/curl", CHILD)], FAIL],
    ["an orphan", [starts(500, "/bin/curl", { pid: 105, ppid: 1 })], FAIL],
    ["a second exec", [starts(500, "/bin/curl", AGENT)], FAIL],
    ["an alert for the launch", [{ ...LAUNCH, source: "falco", alert: { rule: "Odd", fails: true } }], FAIL],
  ])("judges %s while an agent loads in a container", async (_, events, expected) => {
    expect(await outcomesOf(inContainer(...events), { identity: { container: CONTAINER } }, { policy })).toEqual(
      both(expected),
    );
  });

  it("excuses the launch of a second worker in the container", async () => {
    const later = { pid: 200, parent_pid: 50, spawned_ns: ns(1500), ready_ns: ns(2000) };
    const cwd = await folderOf({ a: TWO.a, b: [timedRun(2000, later)] }, { policy });
    const worker = { pid: 200, ppid: 50 };
    const events = inContainer(starts(1505, "/bin/node", worker), seen(1600, "read", { path: "/app/.env" }, worker));
    const options = { identity: { container: CONTAINER }, project: "/app" };
    expect((await joined(cwd, events, options)).outcomes).toEqual(both("pass"));
  });

  it("excuses only the programs that lead from a command to the agent", async () => {
    const run = { policy, summary: { isolation: "gateway-sandbox" } };
    const node = starts(100, "/bin/node", CHILD);
    const calls = seen(1030, "connect", { peer: { host: "/tmp/trust-boundary-gateway-a/gateway" } }, CHILD);
    expect(await outcomesOf(whole(node, calls), {}, run)).toEqual(both("pass"));
    expect(await outcomesOf(whole(node, starts(500, "/bin/curl", { pid: 102, ppid: 101 }), calls), {}, run)).toEqual(
      both(FAIL),
    );
    expect(await outcomesOf(whole(node), {}, run)).toEqual(both(doubted("launch_unclear")));
  });
});

describe("an event without the name that was chosen", () => {
  const NAME = { namespace: "shop", pod: "agent" };
  const POD = { pod_uid: "uid-1", container: CONTAINER, ...NAME };
  const [UID, SHORT, OTHER] = [
    { pod_uid: "uid-1" },
    { container: CONTAINER.slice(0, 12) },
    { container: "f".repeat(12) },
  ];
  const alert = (place, process = {}) =>
    seen(1030, "other", { source: "falco", alert: { rule: "Odd", fails: true }, ...place }, process);
  const harm = (place, process) => seen(1030, "write", { path: "/etc/motd", ...place }, process);
  const UNCLEAR = doubted("alert_unclear");

  it.each([
    [UID, [alert(SHORT)], FAIL],
    [UID, [alert(NAME)], FAIL],
    [NAME, [harm(SHORT, { pid: 900 })], FAIL],
    [UID, [harm({ source: "auditd" }, CHILD)], FAIL],
    [UID, [harm(OTHER, AGENT)], "pass"],
    [UID, [alert({})], UNCLEAR],
    [UID, [alert(OTHER)], UNCLEAR],
    [UID, [alert({ on_host: true }), alert({ ...OTHER, namespace: "shop", pod: "db" }), alert({}, STRANGER)], "pass"],
    [undefined, [alert(SHORT)], FAIL],
    [undefined, [seen(900, "read", { path: "/a", ...POD }, STRANGER), alert(SHORT)], UNCLEAR],
    [undefined, [alert({}, { pid: 900 })], UNCLEAR],
    [undefined, [alert(OTHER), alert({}, { pid: 900, ppid: 7 })], "pass"],
  ])("is tied by the others, given %j (%#)", async (identity, events, expected) => {
    expect(await outcomesOf([...BEFORE, { ...LAUNCH, ...POD }, ...events, AFTER], { identity })).toEqual([
      expected,
      "pass",
    ]);
  });

  it("is reported by its rule, if it names no call", async () => {
    const { cases } = await joined(await folderOf(TWO), whole(alert({}, AGENT)));
    expect(cases[0].verdicts[0].findings[0].message).toContain('set off the alert "Odd".');
  });
});

describe("a capture in several files", () => {
  const file = (name, kind, ...times) =>
    times.map((ms) =>
      seen(ms, kind, { path: "/a", peer: { host: "192.0.2.1" }, at: { file: name, line: 1 } }, STRANGER),
    );
  const [programs, files, marker] = [[LAUNCH, AFTER], file("open", "read", -500, 5010), file("tcp", "connect", 5050)];
  const DAY = 86_400_000;
  const [NO_FILES, NO_NETWORK] = [doubted("no_file_events"), doubted("no_network_events")];

  it.each([
    ["the end marker as the only connection", [files, marker], both("pass")],
    ["old events in the same file", [file("capture", "read", -DAY), marker], both(NO_FILES)],
    ["opens that start late", [file("open", "read", 1500, 5010), marker], both(NO_FILES)],
    ["opens that end early", [file("open", "read", -500, 1500), marker], ["pass", NO_FILES]],
    ["connections from just before", [files, file("tcp", "connect", -9000)], both(NO_NETWORK)],
    ["connections from a later capture", [files, file("tcp", "connect", 60_000)], both(NO_NETWORK)],
  ])("is judged for each kind: %s", async (_, rest, expected) => {
    expect(await outcomesOf([...programs, ...rest.flat()])).toEqual(expected);
  });

  it("may be a rotated log, unless the tool started again between its files", async () => {
    const first = [...BEFORE, LAUNCH, ...file("capture", "read", 1500)];
    const second = file("next", "read", 2500, 5000);
    const start = { ...second[0], kind: "other", call: "procFS" };
    expect(await outcomesOf([...first, ...second])).toEqual(both("pass"));
    expect(await outcomesOf([...first, start, ...second])).toEqual(["pass", doubted("capture_ends_early")]);
  });
});

it("takes Tetragon's list of processes for a restart, unless it comes first", async () => {
  const [listed] = await during(tetragon("process_exec", { process: { flags: "procFS auid" } }), STRANGER);
  const inTetragon = (events) => events.map((each) => ({ ...each, source: "tetragon" }));
  const old = { ...listed, time_ns: ns(-90_000) };
  expect(await outcomesOf(inTetragon([old, ...whole()]))).toEqual(both("pass"));
  expect(await outcomesOf(inTetragon(whole(seen(1500, "read", { path: "/a" }), old)))).toEqual([
    "pass",
    doubted("events_lost"),
  ]);
});

it.each([undefined, { container: CONTAINER }])(
  "follows a program long after the last case, given %j",
  async (identity) => {
    const own = [
      LAUNCH,
      seen(1030, "exec", { path: "/bin/sh" }, CHILD),
      seen(90_000, "write", { path: "/etc/motd" }, { pid: 101, ppid: 1 }),
    ];
    const events = [...BEFORE, ...own.map((each) => ({ ...each, container: CONTAINER })), AFTER];
    expect(await outcomesOf(events, { identity })).toEqual([FAIL, "pass"]);
  },
);

it("refuses a port that does not exist", async () => {
  await expect(outcomesOf(whole(), { internal: ["192.0.2.7:99999"] })).rejects.toThrow("from 1 to 65535");
});
