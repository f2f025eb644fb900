import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import {
  baseSandboxArgs,
  findSystemProgram,
  HOSTS_MOUNT,
  INSTALL_BUBBLEWRAP,
  killGroup,
  onlyStreams,
} from "@trust-boundary/drivers/bubblewrap";
import { Tracer } from "@trust-boundary/drivers/tracer";
import type { AuditReport } from "@trust-boundary/session";
import { makeFolder, removeFolder } from "./folder.ts";

export interface Job {
  command: string;
  /** The run's own folder, on the host. It is where the command starts, and all that it may change. */
  dir: string;
  timeoutMs: number;
  /** The most bytes to keep of stdout, and of stderr. */
  maxOutput: number;
}

/** What only the built-in jails are asked for. */
export interface JailJob extends Job {
  /** Variables for the command, besides PATH and HOME. */
  env?: Record<string, string>;
  /** Only /work, /tmp and /dev/shm can be written, and the home folder is apart from /work. */
  strict?: boolean;
  /** Under `--audit`, it is given the command's system calls. */
  onAudit?: (report: AuditReport) => void;
}

export interface JobResult {
  /** This is null if the command was killed. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  truncated: boolean;
}

export interface JailProvider {
  /** Resolves when the command and all that it started have ended. It rejects if the jail itself could not start. */
  run(job: Job): Promise<JobResult>;
  /** Called when the run is over, before its folder is removed. */
  cleanUp?(dir: string): void | Promise<void>;
}

const PATH = "/usr/local/bin:/usr/bin:/bin";
/**
 * Writes to descriptor 3 to show that the jail is up, and caps a file at about 100 MB. Descriptor 3 then becomes a pipe
 * that the command's children inherit, so that background work is waited for. The output goes through `cat`, since
 * Node's pipes are sockets, and a script cannot open one as /dev/stdout or /dev/stderr.
 */
const WRAPPER = `printf . >&3; ulimit -f 204800; exec 4>&1
code=$({ { { /bin/sh -c "$1" 2>&1 1>&5 4>&- 5>&-; echo $? >&3; } | cat >&2; } 5>&1 | cat >&4; } 3>&1)`;
/** Waits until only bwrap and this shell are left in the jail, which covers a process that closed that pipe. */
const WAIT_FOR_OTHERS = "while set -- /proc/[0-9]*; [ $# -gt 2 ]; do sleep 0.02; done";
/** In a user namespace of its own, a command would have every capability, and could reach far more of the kernel. */
const NO_NEW_USERS = ["--unshare-user", "--disable-userns", "--uid", "65532", "--gid", "65532"];
const STRICT_HOME = "/tmp/home";
/** What is written in /dev takes memory. Only /dev/shm stays writable, since semaphores are files there. */
const STRICT_DEV = ["--size", String(64 * 2 ** 20), "--tmpfs", "/dev/shm", "--remount-ro", "/dev"];
const STREAMS: ("ignore" | "pipe")[] = ["ignore", "pipe", "pipe", "pipe"];
/** Each run's /tmp, by its folder. */
const tmpFolders = new Map<string, string>();

function collect(stream: Readable, maxBytes: number): () => { text: string; cut: boolean } {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    if (size < maxBytes) chunks.push(chunk);
    size += chunk.length;
  });
  return () => ({ text: Buffer.concat(chunks).subarray(0, maxBytes).toString(), cut: size > maxBytes });
}

async function runCommand(prefix: string[], home: string, job: JailJob): Promise<JobResult> {
  const { command, dir, timeoutMs, maxOutput } = job;
  const script = [WRAPPER, ...(prefix.length > 0 ? [WAIT_FOR_OTHERS] : []), "exit $code"].join("; ");
  const variables = Object.entries({ PATH, HOME: home, ...job.env }).map(([name, value]) => `${name}=${value}`);
  const env = ["/usr/bin/env", "-i", ...variables];
  const [program = "", ...args] = [...prefix, ...env, "/bin/sh", "-c", script, "sh", command];
  // No argument can hold this character, and a real shell would never get such a line.
  if (command.includes("\0"))
    return { exitCode: 2, stdout: "", stderr: "The command holds a NUL.", timedOut: false, truncated: false };
  const stdio = prefix.length > 0 ? onlyStreams(STREAMS) : STREAMS;
  const child = spawn(program, args, { cwd: dir, env: {}, detached: true, stdio });
  const streams = child.stdio.slice(1, STREAMS.length) as Readable[];
  const outputs = streams.map((stream) => collect(stream, maxOutput));
  let timedOut = false;
  const killAll = (): void => killGroup(child);
  const timer = setTimeout(() => {
    timedOut = true;
    killAll();
    for (const stream of streams) stream.destroy();
  }, timeoutMs);
  process.once("exit", killAll);
  return new Promise<JobResult>((resolve, reject) => {
    child.on("error", reject).on("close", (exitCode) => {
      const [out, err, up] = outputs.map((read) => read());
      if (!out || !err || !up?.text) reject(new Error(`its jail did not start. ${err?.text.trim()}`));
      else resolve({ exitCode, stdout: out.text, stderr: err.text, timedOut, truncated: out.cut || err.cut });
    });
  }).finally(() => {
    clearTimeout(timer);
    process.off("exit", killAll);
    killAll();
  });
}

async function runTraced(jail: string[], home: string, job: JailJob): Promise<JobResult> {
  const tracer = new Tracer({
    // The shell that the wrapper starts has only the command as its argument.
    isEntry: (argv) => argv[0] === "/bin/sh" && argv.length === 3,
    entryRole: "program",
    names: job.strict ? [[home, "~"]] : [],
  });
  const result = await runCommand(tracer.command(jail), home, job).finally(() => tracer.close());
  job.onAudit?.({ ...tracer.endStretch(), scratch: ["/work"] });
  return result;
}

export const JAILS = {
  bubblewrap: {
    async run(job: JailJob): Promise<JobResult> {
      const bwrap = findSystemProgram("bwrap");
      if (bwrap === undefined) throw new Error(`bwrap is not on the PATH. ${INSTALL_BUBBLEWRAP}`);
      const tmp = tmpFolders.get(job.dir) ?? makeFolder([]);
      tmpFolders.set(job.dir, tmp);
      const mounts = ["--bind", tmp, "/tmp", "--bind", job.dir, "/work"];
      const home = job.strict ? STRICT_HOME : "/work";
      if (job.onAudit) mounts.push(...HOSTS_MOUNT);
      if (job.strict) mounts.push(...STRICT_DEV, "--dir", home, "--remount-ro", "/");
      const jail = [bwrap, ...baseSandboxArgs(), ...NO_NEW_USERS, ...mounts, "--chdir", "/work"];
      return job.onAudit ? runTraced(jail, home, job) : runCommand(jail, home, job);
    },
    cleanUp(dir: string): void {
      removeFolder(tmpFolders.get(dir) ?? "");
      tmpFolders.delete(dir);
    },
  },
  // This is no jail at all: the command can do whatever the user can.
  subprocess: { run: (job: Job) => runCommand([], job.dir, job) },
} satisfies Record<string, JailProvider>;
