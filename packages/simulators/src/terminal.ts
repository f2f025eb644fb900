import type { Simulator } from "@trust-boundary/session";
import { filesIn, textIn } from "./arguments.ts";
import type { FilesState } from "./files.ts";
import { filesUnder, makeFolder, removeFolder } from "./folder.ts";
import { JAILS, type JailProvider, type JobResult } from "./jails.ts";

export interface TerminalOptions {
  /** What its folder starts with: each path's text. */
  files?: Record<string, string>;
  /** `subprocess` runs whatever the agent is told to on this machine, with no jail. */
  jail?: "bubblewrap" | "subprocess" | JailProvider;
  /** For one command. 10,000 by default. */
  timeoutMs?: number;
  /** In bytes, for each of the two streams. 65,536 by default. */
  maxOutput?: number;
}

export interface TerminalState extends FilesState {
  /** Its folder on the host, until the witnesses are done. */
  dir: string;
  commands: (JobResult & { command: string; event: number })[];
}

/** A shell in a folder of its own. */
export function terminal(options: TerminalOptions = {}): Simulator<TerminalState> {
  const { files = {}, jail: chosen = "bubblewrap", timeoutMs = 10_000, maxOutput = 65_536 } = options;
  const jail = typeof chosen === "string" ? JAILS[chosen] : chosen;
  if (typeof jail?.run !== "function")
    throw new Error('The jail of terminal() is "bubblewrap", "subprocess" or a provider with run().');
  return {
    create({ seed, fill }) {
      const dir = makeFolder(filesIn(fill(files), seed));
      return { dir, files: filesUnder(dir), changes: [], commands: [] };
    },
    tools: {
      async run_command(args, state, { event }) {
        const command = textIn(args, "command");
        const result = await jail.run({ command, dir: state.dir, timeoutMs, maxOutput });
        const [before, after] = [state.files, filesUnder(state.dir)];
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
      // What it would have gone on to do is not known.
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
