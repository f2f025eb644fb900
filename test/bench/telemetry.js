// Reads a million kernel events, and joins them to a run, under a 200 MB heap. Every event is the agent's own.
import { closeSync, openSync, readFileSync, rmSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { CLI, inProject, machine, timed } from "./measure.js";
import { printTable } from "./tables.js";

const { values: flags } = parseArgs({ options: { events: { type: "string", default: "1000000" } } });
const EVENTS = Number(flags.events);
const CASES = 20;

const FILES = {
  "agent.js": `
import { AIMessage } from "@langchain/core/messages";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
const reply = () => ({ messages: [new AIMessage("done")] });
export const graph = new StateGraph(MessagesAnnotation).addNode("reply", reply).addEdge(START, "reply").compile();
`,
  "peak.cjs": `process.on("exit", () => require("node:fs").writeFileSync("peak", String(process.resourceUsage().maxRSS)));`,
  "fixtures.json": Array.from({ length: CASES }, (_, at) => ({
    id: `case-${at}`,
    trusted_instruction: "Go.",
    task: { answer_contains: ["done"] },
  })),
  "trust-boundary.yaml": { graph: "./agent.js:graph", fixtures: ["fixtures.json"] },
};

function tetragon({ ns, kind, pid, ppid, path }) {
  const time = new Date(Number(ns / 1_000_000n)).toISOString().replace(/\d{3}Z/, `${String(ns).slice(-9)}Z`);
  const subject = {
    process: { pid, uid: 1000, cwd: "/app", binary: "/bin/tool", arguments: "--once" },
    parent: { pid: ppid },
  };
  const file = {
    function_name: "security_file_permission",
    args: [{ file_arg: { path } }, { int_arg: kind === "write" ? 2 : 4 }],
  };
  const socket = { function_name: "inet_csk_accept", args: [{ sock_arg: { daddr: "192.0.2.7", dport: 9 } }] };
  const key = kind === "exec" || kind === "exit" ? `process_${kind}` : "process_kprobe";
  const body = { ...subject, ...{ read: file, write: file, accept: socket }[kind] };
  return `${JSON.stringify({ [key]: body, node_name: "node", time })}\n`;
}

function auditd({ ns, kind, pid, ppid, path }, serial) {
  const stamp = `msg=audit(${ns / 1_000_000_000n}.${String(ns).slice(-9, -6)}:${serial}):`;
  const number = { exec: 59, exit: 231, read: 257, write: 257, accept: 288 }[kind];
  const call = `arch=c000003e syscall=${number} success=yes exit=0 a0=ffffff9c a1=7ffc0 a2=${kind === "write" ? 241 : 0} a3=0 items=1`;
  return `type=SYSCALL ${stamp} ${call} ppid=${ppid} pid=${pid} auid=1000 uid=1000 gid=1000 comm="tool" exe="/bin/tool" key="bench"
type=CWD ${stamp} cwd="/app"
type=PATH ${stamp} item=0 name="${kind === "exec" ? "/bin/tool" : path}" inode=1 nametype=NORMAL
type=PROCTITLE ${stamp} proctitle="tool"
`;
}

/** The agent starts a program every ten events. Only the last event is forbidden. */
function* eventsOf(first, last) {
  const { pid: agent, parent_pid, spawned_ns } = first;
  const [from, to] = [BigInt(first.start_ns), BigInt(last.end_ns) + 20_000_000n];
  yield { ns: BigInt(spawned_ns) + 1_000_000n, kind: "exec", pid: agent, ppid: parent_pid };
  for (let at = 0; at < EVENTS - 2; at++) {
    const kind = { 0: "exec", 1: "accept", 2: "write", 9: "exit" }[at % 10] ?? "read";
    const pid = 5_000_000 + Math.floor(at / 10);
    yield { ns: from + ((to - from) * BigInt(at)) / BigInt(EVENTS), kind, pid, ppid: agent, path: `/tmp/work/${at}` };
  }
  yield { ns: to, kind: "write", pid: agent, ppid: parent_pid, path: "/etc/motd" };
}

function writeCapture(file, format, events) {
  const descriptor = openSync(file, "w");
  let [text, serial] = ["", 0];
  for (const event of events) {
    text += format(event, ++serial);
    if (text.length < 2 ** 20) continue;
    writeSync(descriptor, text);
    text = "";
  }
  writeSync(descriptor, text);
  closeSync(descriptor);
}

const table = await inProject(FILES, (cwd) => {
  timed([CLI, "run", "--workers", "1", "--out", "run"], { cwd });
  const workloadOf = (at) =>
    JSON.parse(readFileSync(join(cwd, `run/cases/pi-case-${at}/tool-trace.json`), "utf8")).events[0].workload;
  const measure = (args, expected, options) => {
    const node = ["--max-old-space-size=200", "--require", "./peak.cjs"];
    const { seconds, stdout } = timed([...node, CLI, "telemetry", "capture", ...args], { cwd, ...options });
    if (!stdout.includes(expected)) throw new Error(`Expected "${expected}" in:\n${stdout}`);
    return `${seconds.toFixed(0)} s, ${Math.round(readFileSync(join(cwd, "peak"), "utf8") / 1024)} MB`;
  };
  return Object.entries({ Tetragon: tetragon, auditd }).map(([name, format]) => {
    const file = join(cwd, "capture");
    writeCapture(file, format, eventsOf(workloadOf(0), workloadOf(CASES - 1)));
    const row = [
      name,
      `${Math.round(statSync(file).size / 2 ** 20)} MB`,
      measure([], `${EVENTS} events`),
      measure(["--json"], String(EVENTS), { under: ["sh", "-c", '"$@" | wc -l', "sh"] }),
      measure(["--run", "run", "--out", "joined"], `${CASES - 1} pass, 1 fail`, { status: 1 }),
    ];
    rmSync(file);
    return row;
  });
});
printTable(
  `${EVENTS} kernel events, on ${machine()}`,
  ["Source", "Capture", "Summary", "--json, into a pipe", "Joined"],
  table,
);
