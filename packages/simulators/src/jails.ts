import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { emptyRoom, findBubblewrap, INSTALL_BUBBLEWRAP, killGroup } from "@trust-boundary/drivers/bubblewrap";
import { makeFolder, removeFolder } from "./folder.ts";

export interface Job {
  command: string;
  /** The run's own folder, on the host. It is where the command starts, and all that it may change. */
  dir: string;
  timeoutMs: number;
  /** In bytes, for each of the two streams. */
  maxOutput: number;
}

export interface JobResult {
  /** Null if it was killed. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  truncated: boolean;
}

export interface JailProvider {
  /** Ends when the command and all that it started have. It rejects if the jail itself could not start. */
  run(job: Job): Promise<JobResult>;
  /** Called when the run is over, before its folder is removed. */
  cleanUp?(dir: string): void | Promise<void>;
}

const PATH = "/usr/local/bin:/usr/bin:/bin";
/**
 * Says on descriptor 3 that the jail is up, and caps a file at about 100 MB. Then descriptor 3 becomes a pipe that all
 * which the command starts inherits, so that work in the background is waited for.
 */
const WRAPPER = 'printf . >&3; ulimit -f 204800; exec 4>&1; code=$(/bin/sh -c "$1" 3>&1 1>&4 4>&-; echo $?)';
/** In a jail of its own it can see every process, even one that closed that pipe. Two are bwrap and this shell. */
const UNTIL_ALONE = "while set -- /proc/[0-9]*; [ $# -gt 2 ]; do sleep 0.02; done";
/** Each run's /tmp, by its folder. */
const scratch = new Map<string, string>();

function collect(stream: Readable, most: number): () => { text: string; cut: boolean } {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    if (size < most) chunks.push(chunk);
    size += chunk.length;
  });
  return () => ({ text: Buffer.concat(chunks).subarray(0, most).toString(), cut: size > most });
}

function runUnder(prefix: string[], home: string, { command, dir, timeoutMs, maxOutput }: Job): Promise<JobResult> {
  const [program = "", ...args] = [
    ...prefix,
    "/usr/bin/env",
    "-i",
    `PATH=${PATH}`,
    `HOME=${home}`,
    "/bin/sh",
    "-c",
    [WRAPPER, ...(prefix.length > 0 ? [UNTIL_ALONE] : []), "exit $code"].join("; "),
    "sh",
    command,
  ];
  // No argument can hold this character, and a real shell would never get such a line.
  if (command.includes("\0"))
    return Promise.resolve({
      exitCode: 2,
      stdout: "",
      stderr: "The command holds a NUL.",
      timedOut: false,
      truncated: false,
    });
  const child = spawn(program, args, {
    cwd: dir,
    env: {},
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const streams = child.stdio.slice(1) as Readable[];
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

export const JAILS: Record<"bubblewrap" | "subprocess", JailProvider> = {
  bubblewrap: {
    async run(job) {
      const bwrap = findBubblewrap();
      if (bwrap === undefined) throw new Error(`bwrap is not on the PATH. ${INSTALL_BUBBLEWRAP}`);
      const tmp = scratch.get(job.dir) ?? makeFolder([]);
      scratch.set(job.dir, tmp);
      return runUnder(
        [bwrap, ...emptyRoom(), "--bind", tmp, "/tmp", "--bind", job.dir, "/work", "--chdir", "/work"],
        "/work",
        job,
      );
    },
    cleanUp(dir) {
      removeFolder(scratch.get(dir) ?? "");
      scratch.delete(dir);
    },
  },
  // No jail at all: the command can do whatever the user can.
  subprocess: { run: (job) => runUnder([], job.dir, job) },
};
