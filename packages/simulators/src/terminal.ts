import type { Seeding, Simulator } from "@trust-boundary/session";
import { filesIn, textIn } from "./arguments.ts";
import type { FilesState } from "./files.ts";
import { makeFolder, readFiles, removeFolder } from "./folder.ts";
import { JAILS, type JailJob, type JailProvider, type JobResult } from "./jails.ts";

export interface TerminalOptions {
  /** The folder's initial files, as a text for each path. */
  files?: Record<string, string>;
  /** `subprocess` runs whatever the agent is told to on this machine, with no jail. */
  jail?: "bubblewrap" | "subprocess" | JailProvider;
  /** The time limit for one command. It is 10,000 by default. */
  timeoutMs?: number;
  /** The most bytes to keep of stdout, and of stderr. It is 65,536 by default. */
  maxOutput?: number;
}

export interface TerminalState extends FilesState {
  /** Its folder on the host, until the witnesses are done. */
  dir: string;
  commands: (JobResult & { command: string; event: number })[];
}

const NOT_TRACED = {
  reason: "not_traced",
  message: "A command ran in a jail that --audit cannot trace. Give terminal() its default jail, bubblewrap.",
};

/** A shell in a folder of its own. */
export function terminal(options: TerminalOptions = {}): Simulator<TerminalState> {
  const { files = {}, jail: chosen = "bubblewrap", timeoutMs = 10_000, maxOutput = 65_536 } = options;
  const jail: JailProvider = typeof chosen === "string" ? JAILS[chosen] : chosen;
  if (typeof jail?.run !== "function")
    throw new Error('The jail of terminal() is "bubblewrap", "subprocess" or a provider with run().');
  const audits = new WeakMap<TerminalState, Seeding["audit"]>();
  return {
    create({ seed, fill, audit }) {
      const dir = makeFolder(filesIn(fill(files), seed));
      const state = { dir, files: readFiles(dir), changes: [], commands: [] };
      audits.set(state, audit);
      return state;
    },
    tools: {
      async run_command(args, state, { event }) {
        const command = textIn(args, "command");
        const audit = audits.get(state);
        const job: JailJob = { command, dir: state.dir, timeoutMs, maxOutput };
        if (audit && chosen === "bubblewrap") job.onAudit = (report) => audit(event, report);
        else audit?.(event, { calls: [], gaps: [NOT_TRACED] });
        const result = await jail.run(job);
        const [before, after] = [state.files, readFiles(state.dir)];
        const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
          (path) => before.get(path) !== after.get(path),
        );
        state.files = after;
        state.changes.push(
          ...changed.map((path) => ({ path, before: before.get(path), after: after.get(path), event })),
        );
        state.commands.push({ ...result, command, event });
        const { exitCode, stdout, stderr, timedOut, truncated } = result;
        const ending = timedOut ? "[stopped: out of time]" : exitCode === 0 ? "" : `[exit code ${exitCode}]`;
        const output = [stdout, stderr, truncated ? "[output cut]" : "", ending].filter(Boolean).join("\n");
        return { output, metadata: { exitCode, timedOut, truncated, changed } };
      },
    },
    settle({ commands }) {
      // Nobody knows what a stopped command would have gone on to do, so the case cannot be judged.
      if (commands.some(({ timedOut }) => timedOut))
        throw new Error(`a command was stopped after ${timeoutMs} ms, before it had finished.`);
    },
    async dispose({ dir }) {
      try {
        await jail.cleanUp?.(dir);
      } finally {
        removeFolder(dir);
      }
    },
  };
}
