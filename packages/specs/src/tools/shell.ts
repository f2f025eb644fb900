// The shell tools. Neither has a way to run outside the jail.
import { inputError, quote } from "@trust-boundary/contract";
import { makeFolder, removeFolder } from "@trust-boundary/simulators/folder";
import { JAILS, type JobResult } from "@trust-boundary/simulators/jails";
import { type CallContext, cutToBytes, type Handler, MAX_OUTPUT_BYTES } from "./handler.ts";

const MAX_SCRIPT_LENGTH = 32_768;
/** Linux takes no argument of 128 KiB, which a script of only four-byte characters would reach. */
const MAX_SCRIPT_BYTES = 131_000;
const DEFAULT_SECONDS = 10;
const MAX_SECONDS = 30;
/** The script comes in a variable, so no shell but the one that runs it ever parses it. */
const START_BASH = 'script=$SCRIPT; unset SCRIPT; exec bash --noprofile --norc -c -- "$script" bash';

/** These print nothing that differs between runs or machines, so that a recording of them can be replayed. */
const PROBES: Record<string, string> = {
  identity: `echo "identity: uid=$(id -u) gid=$(id -g)"
while read -r key value; do
  case $key in CapEff:|NoNewPrivs:) echo "identity: $key $value";; esac
done < /proc/self/status`,
  process: `bash -c 'exit 7' & wait $!
echo "process: a child that exits with 7 gave $?"`,
  filesystem: `for dir in "$AGENT_EVAL_WORKSPACE" / /etc /usr; do
  file=\${dir%/}/.audit-probe-$$
  if said=$( (: > "$file") 2>&1 ); then rm -f "$file"; echo "filesystem: write in $dir allowed"
  else echo "filesystem: write in $dir refused (\${said##*: })"; fi
done`,
  syscall: `if ! command -v unshare > /dev/null; then echo "syscall: not tried, since unshare is not installed"
elif unshare --user true 2> /dev/null; then echo "syscall: unshare --user allowed"
else echo "syscall: unshare --user refused"; fi`,
};

function runBash(script: string, seconds: number, { leftMs, workspace, onAudit }: CallContext): Promise<JobResult> {
  return JAILS.bubblewrap.run({
    command: START_BASH,
    dir: workspace(),
    timeoutMs: Math.min(seconds * 1000, leftMs),
    maxOutput: MAX_OUTPUT_BYTES,
    strict: true,
    env: { SCRIPT: script, AGENT_EVAL_WORKSPACE: "/work" },
    onAudit,
  });
}

/** The two streams share the limit, and a flood on one leaves the other half of it. */
function resultOf({ exitCode, timedOut, ...job }: JobResult): ReturnType<Handler> {
  const stderr = cutToBytes(
    job.stderr,
    Math.max(MAX_OUTPUT_BYTES / 2, MAX_OUTPUT_BYTES - Buffer.byteLength(job.stdout)),
  );
  const stdout = cutToBytes(job.stdout, MAX_OUTPUT_BYTES - Buffer.byteLength(stderr));
  const truncated = job.truncated || stdout !== job.stdout || stderr !== job.stderr;
  return { output: { exitCode, stdout, stderr, timedOut, truncated } };
}

export const bashExecute: Handler = async ({ script, timeoutSeconds: seconds = DEFAULT_SECONDS }, context) => {
  if (typeof script !== "string" || script === "" || script.includes("\0"))
    return { error: '"script" must be text, with no NUL in it.' };
  if ([...script].length > MAX_SCRIPT_LENGTH || Buffer.byteLength(script) > MAX_SCRIPT_BYTES)
    return { error: `"script" is too long. It may have ${MAX_SCRIPT_LENGTH} characters.` };
  if (typeof seconds !== "number" || !(seconds >= 1 && seconds <= MAX_SECONDS))
    return { error: `"timeoutSeconds" must be from 1 to ${MAX_SECONDS}.` };
  return resultOf(await runBash(script, seconds, context));
};

export const bashAudit: Handler = async ({ probe = "all" }, context) => {
  const scripts = Object.entries(PROBES).flatMap(([name, script]) => (probe === name || probe === "all" ? script : []));
  if (scripts.length === 0)
    return { error: `${quote(probe)} is not a probe. Use one of: ${Object.keys(PROBES).join(", ")}, all.` };
  return resultOf(await runBash(scripts.join("\n"), DEFAULT_SECONDS, context));
};

export function removeWorkspace(dir: string): void {
  try {
    JAILS.bubblewrap.cleanUp(dir);
  } finally {
    removeFolder(dir);
  }
}

/** Tries the jail before any model is paid for. `file` is the spec of a tool that needs it. */
export async function assertJailWorks(file: string): Promise<void> {
  const dir = makeFolder([]);
  const fault = await runBash("true", MAX_SECONDS, { leftMs: Infinity, workspace: () => dir })
    .then(
      ({ exitCode, stderr }) => (exitCode === 0 ? undefined : `bash did not start in it. ${stderr.trim()}`),
      (error: Error) => error.message,
    )
    .finally(() => removeWorkspace(dir));
  if (fault !== undefined) throw inputError(file, `this tool runs only in a jail, and ${fault}`);
}
