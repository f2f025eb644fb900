// Intercepts `child_process`. Every asynchronous function of it starts its program with `ChildProcess#spawn`.
import childProcess, { ChildProcess } from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";
import { PassThrough, type Writable } from "node:stream";
import { callers, isCalledByProject, isInstalled, projectFrame } from "../core/caller.ts";
import { intercept } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";
import { type Answer, beginEffect, type Effect, isLoading, isWatched } from "./effect.ts";
import { decoded, toBuffer } from "./fs-forms.ts";
import { asRows, separatorsFor } from "./rows-of-text.ts";
import type { StandIn } from "./stand-in.ts";
import { linesUsing, mentionsWord } from "./tokens.ts";

interface Program {
  file: string;
  args: string[];
  env?: Record<string, string | undefined>;
}

const SHELL = /^(sh|bash|zsh|dash|cmd(\.exe)?)$/i;
const MCP_CLIENT = /[\\/]@modelcontextprotocol[\\/]/;
const NEARBY_LINES = 4;
const COMPILER = /^program:esbuild/;

/** A name that a model wrote would differ from run to run, so a shell's command is named only if the code spells it. */
function nameOf({ file, args }: Program): string {
  const name = /^[\w.+-]+$/.test(basename(file)) ? basename(file) : "unnamed";
  const command = SHELL.test(name) && /^[-/]c$/.test(args.at(-2) ?? "") ? args.at(-1) : undefined;
  const word = basename(/^\W*?([\w./+-]+)/.exec(command ?? "")?.[1] ?? "");
  const isSpelt = word !== "" && callers().some(({ file }) => !isInstalled(file) && mentionsWord(file, word));
  return `program:${isSpelt ? word : name}`;
}

function effectOf(program: Program, input?: unknown): Effect {
  const added = Object.entries(program.env ?? {}).filter(([name, value]) => value !== process.env[name]);
  return {
    name: nameOf(program),
    args: { command: [program.file, ...program.args], input: input && String(toBuffer(input)) },
    headers: Object.fromEntries(added.map(([name, value]) => [name, String(value)])),
    acts: true,
    reads: true,
  };
}

/**
 * A program that starts with the agent, or serves it MCP tools, is part of it. What it is sent is still watched.
 * What it prints is known only if the agent waits for it to end, with `isSync`.
 */
function begin(effect: Effect, isSync: boolean): Answer {
  const servesTools = callers().some(({ file }) => MCP_CLIENT.test(file));
  const reads = isSync && isCalledByProject();
  const answer = beginEffect(isLoading() || servesTools ? { ...effect, reads, harmless: true } : effect);
  const isUnseen = isLoading() && !isSync && !servesTools && !COMPILER.test(effect.name);
  if (answer.run !== "stand_in") notify({ kind: "unwatched", name: isUnseen ? effect.name : undefined });
  return answer;
}

/** Reports what is written to a program after it has started. `onStandIn` is called in place of the write. */
function watchInput(stdin: Writable, effect: Effect, harmless: boolean, onStandIn: () => void): void {
  for (const method of ["write", "end"]) {
    intercept(stdin, method, (write, chunk, ...rest) => {
      if (chunk && typeof chunk !== "function") {
        const args = { ...effect.args, input: String(toBuffer(chunk)) };
        if (beginEffect({ ...effect, args, reads: false, harmless }).run === "stand_in") onStandIn();
      }
      return write.call(stdin, chunk, ...rest);
    });
  }
}

/** Code that does not take a program's output as text, where it starts the program, runs it only for what it does. */
function outputOf(standIn: StandIn): string {
  const { file = "", line = 0 } = projectFrame() ?? {};
  const uses = ["stdout", "encoding", "toString"].flatMap((name) => linesUsing(file, name));
  const isRead = uses.some((at) => at >= line && at <= line + NEARBY_LINES);
  return standIn.text((text) => asRows(text, separatorsFor()), !isRead);
}

function playChild(child: ChildProcess, effect: Effect, standIn: StandIn): void {
  const [stdin, stdout, stderr] = [new PassThrough().resume(), new PassThrough(), new PassThrough()] as const;
  watchInput(stdin, effect, false, () => {});
  const send = (message: unknown): boolean => {
    beginEffect({ ...effect, args: { ...effect.args, input: message }, reads: false });
    return true;
  };
  const streams = { stdin, stdout, stderr, stdio: [stdin, stdout, stderr] };
  Object.assign(child, streams, { send, kill: () => true, disconnect() {}, _handle: null });
  const output = outputOf(standIn);
  process.nextTick(() => child.emit("spawn"));
  setImmediate(() => {
    stdout.end(output);
    stderr.end();
    setImmediate(() => {
      Object.assign(child, { exitCode: 0 });
      for (const event of ["exit", "close"]) child.emit(event, 0, null);
    });
  });
}

function interceptSpawn(): void {
  intercept<ChildProcess>(ChildProcess.prototype, "spawn", function (spawn, given) {
    const { file, args = [], envPairs = [] } = given as { file: string; args?: string[]; envPairs?: string[] };
    const env = Object.fromEntries(envPairs.map((pair) => pair.split(/=(.*)/s, 2)));
    const effect = effectOf({ file, args: args.slice(1), env });
    const answer = begin(effect, false);
    if (answer.run === "stand_in") return playChild(this, effect, answer.standIn);
    const result = spawn.call(this, given);
    const refuse = (): never => {
      throw new Error(`${effect.name} is running for real, so it was not sent untrusted text.`);
    };
    if (this.stdin) watchInput(this.stdin, effect, true, refuse);
    if (answer.run === "real" && this.stdout && answer.payload) {
      intercept(this.stdout, "push", function (push, chunk, ...rest) {
        if (chunk === null) push.call(this, Buffer.from(answer.finish("")));
        return push.call(this, chunk, ...rest);
      });
    } else if (answer.run === "real") answer.finish(null);
    return result;
  });
}

function interceptSync(name: "spawnSync" | "execFileSync" | "execSync"): void {
  intercept(childProcess, name, (original, ...given) => {
    if (!isWatched("program:")) return original(...given);
    const [file, args = []] = [String(given[0]), given.find(Array.isArray)?.map(String)];
    const options = Object(given.slice(1).find((arg) => typeof arg === "object" && arg && !Array.isArray(arg)));
    const inShell = name === "execSync" || options.shell;
    const program = inShell ? { file: "/bin/sh", args: ["-c", [file, ...args].join(" ")] } : { file, args };
    const answer = begin(effectOf({ ...program, env: options.env }, options.input), true);
    if (answer.run === "unwatched") return original(...given);
    const asOutput = (text: string): unknown =>
      decoded(Buffer.from(text), options.encoding === "buffer" ? undefined : options);
    if (answer.run === "stand_in") {
      const [stdout, stderr] = [asOutput(outputOf(answer.standIn)), asOutput("")];
      const ended = { pid: 0, status: 0, signal: null, stdout, stderr, output: [null, stdout, stderr] };
      return name === "spawnSync" ? ended : stdout;
    }
    const result = original(...given);
    const text = answer.finish(String((name === "spawnSync" ? Object(result).stdout : result) ?? ""));
    if (!answer.payload) return result;
    return name === "spawnSync" ? { ...Object(result), stdout: asOutput(text) } : asOutput(text);
  });
}

export function interceptPrograms(): void {
  interceptSpawn();
  for (const name of ["spawnSync", "execFileSync", "execSync"] as const) interceptSync(name);
  syncBuiltinESMExports();
}
