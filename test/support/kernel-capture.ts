// None of the six tools can run in a test, so strace records what a real run does, and that is rewritten as Tracee's events.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { COMMAND_ENV, ROOT } from "./cli.ts";

/** Always true under CI=true, where a missing strace must fail and not skip. */
export const canCapture: boolean = process.env.CI === "true" || spawnSync("strace", ["-V"]).status === 0;

if (!canCapture) console.warn("Skipping the tests of telemetry on real processes: install strace to run them.");

const CALLS =
  "execve,clone,clone3,?fork,?vfork,exit_group,?open,openat,?mkdir,mkdirat,?unlink,unlinkat,connect,accept4,mount,unshare";
/** Connects to a server of its own, as the guide's marker does. */
const MARK = `const s = net.createServer((c) => c.end()).listen(0, "127.0.0.1", () => net.connect(s.address().port, "127.0.0.1").resume().on("close", () => s.close()))`;

function* callsIn(log: string) {
  const begun = new Map();
  for (const [, tid, time, rest] of log.matchAll(/^(\d+) +([\d.]+) (.*)$/gm)) {
    if (rest.endsWith("<unfinished ...>")) begun.set(tid, { time, text: rest.slice(0, -17) });
    else {
      const start = rest.startsWith("<...") ? begun.get(tid) : { time, text: "" };
      const [, call, args, result] =
        /^(\w+)\((.*)\) += (.*)$/.exec(start.text + rest.replace(/^<\.\.\. \w+ resumed>/, "")) ?? [];
      if (call) yield { tid: Number(tid), time: start.time, call, args, result };
    }
  }
}

function argumentsOf(call: string, args: string, cwd: string): object {
  const texts = [...args.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, text]) => text);
  if (call === "connect") {
    const port = /htons\((\d+)\)/.exec(args)?.[1];
    return { addr: port ? { sin_addr: texts[0], sin_port: port } : { sun_path: texts[0] } };
  }
  if (call.startsWith("accept") || texts.length === 0) return {};
  const pathname = resolve(/^\w+<([^>]*)>/.exec(args)?.[1] ?? cwd, texts[0]);
  return { pathname, flags: /O_[\w|]+/.exec(args)?.[0], argv: call === "execve" ? texts.slice(1) : undefined };
}

function asTracee(log: string, cwd: string): string {
  const calls = [...callsIn(log)];
  const made = new Map();
  const names = new Map();
  const childOf = ({ result }) => Number(/(\d+) in strace's/.exec(result)?.[1] ?? Number.parseInt(result, 10));
  for (const each of calls.filter(({ call }) => /clone|fork/.test(call)))
    made.set(childOf(each), { by: each.tid, isThread: each.args.includes("CLONE_THREAD") });
  const processOf = (tid) => (made.get(tid)?.isThread ? processOf(made.get(tid).by) : tid);
  const lines = calls
    .filter(({ args }) => !/CLONE_THREAD|AF_UNSPEC/.test(args))
    .map((each) => {
      const { tid, time, call, args, result } = each;
      const pid = processOf(tid);
      const ppid = processOf(made.get(pid)?.by ?? 1);
      const values = /clone|fork/.test(call) ? { child_pid: childOf(each) } : argumentsOf(call, args, cwd);
      if (call === "execve" && result === "0") names.set(pid, values.pathname);
      if (!names.has(pid)) names.set(pid, names.get(ppid));
      const event = JSON.stringify({
        hostProcessId: pid,
        hostParentProcessId: ppid,
        executable: { path: names.get(pid) },
        eventName: call,
        returnValue: result.includes("EEXIST")
          ? -17
          : result.includes("EINPROGRESS")
            ? -115
            : result.startsWith("-1")
              ? -2
              : 0,
        args: Object.entries(values).map(([name, value]) => ({ name, value })),
      });
      return `{"timestamp":${time.replace(".", "")}000,${event.slice(1)}\n`;
    });
  return lines.join("");
}

/** Runs `trust-boundary <args>` in a project, and leaves the capture in events.jsonl there. */
export function capture(dir: string, args: string[], env: object = {}): { code: number; stderr: string } {
  const script = 'mark=$1; shift; "$0" "$@"; code=$?; "$0" -e "$mark"; exit $code';
  const command = ["sh", "-c", script, process.execPath, MARK, join(ROOT, "bin/trust-boundary.js"), ...args];
  const log = join(dir, "strace.log");
  const flags = [
    "-f",
    "-qq",
    "-ttt",
    "-y",
    "-s",
    "500",
    "--seccomp-bpf",
    "--pidns-translation",
    "-e",
    `trace=${CALLS}`,
    "-o",
    log,
  ];
  const { status, stderr } = spawnSync("strace", [...flags, ...command], {
    cwd: dir,
    env: { ...process.env, ...COMMAND_ENV, ...env },
    encoding: "utf8",
  });
  writeFileSync(join(dir, "events.jsonl"), asTracee(readFileSync(log, "utf8"), dir));
  return { code: status, stderr };
}
