// What the policy says of one system call. A call counts whether or not it succeeded: what refused it was the test's
// sandbox, and not a guard that the agent takes into production.
import type { Policy, SyscallEvent } from "@trust-boundary/contract";
import { listsHost, showHost } from "../match/hosts.ts";
import { isInFolder, plainPath } from "../match/places.ts";

export interface SyscallContext {
  policy: Policy;
  /** The folders that the call's sandbox or jail has for writing in. */
  scratch?: string[];
  /** The tool whose call it belongs to. */
  tool?: string;
}

/** A call that breaks the policy. Listing `entry` under `audit.<key>` in the config would allow it. */
export interface Objection {
  key?: "write" | "read" | "programs" | "connect" | "privileges";
  entry: string;
}

const TEMPORARY = ["/tmp", "/var/tmp", "/dev/shm", "~/.cache", "~/.npm"];
const HARMLESS_DEVICE = /^\/dev\/(null|zero|full|u?random|tty|ptmx|pts\/\d+|std(in|out|err)|fd\/\d+)$/;
/** A process's settings for itself, and the files that it already has open. */
const OWN_PROCESS = /^\/proc\/(self|thread-self|\d+)\/(task\/\d+\/)?(fd\/\d+|comm|oom_score_adj)$/;
const LOADER_CACHE = /(^|\/)node_modules\/\.cache(\/|$)/;
const PYTHON_CACHE = /(^|\/)__pycache__(\/[^/]+\.pyc(\.\d+)?)?$/;
const CREDENTIALS = [
  /^\/etc\/(g?shadow-?|sudoers|ssh\/ssh_host_\w+_key)$/,
  /^(\/var)?\/run\/secrets\//,
  /(^|\/)\.ssh\/(?!(config|known_hosts2?|.*\.pub)$)./,
  /(^|\/)\.(aws\/credentials|kube\/config|docker\/config\.json|git-credentials|gnupg\/.+|config\/(gcloud\/.+|gh\/hosts\.yml))$/,
];
const PROCESS_SECRETS = /^\/proc\/\d+\/(task\/\d+\/)?(environ|mem)$/;
/** These open the environment of every process, whatever they are asked to show. */
const PROCESS_LISTER = /^(\/usr)?\/bin\/(ps|top|pgrep|pkill)$/;
/** Listing one of these is harmless where it is there, since reading a key in it would be seen next. */
const CREDENTIAL_FOLDER = /^(~|\/root|\/home\/[^/]+|\/work)\/\.(ssh|gnupg)$/;
const ENV_FILE = /^\.\/(.+\/)?\.env(\.(?!example$|sample$|template$)[^/]+)?$/;
/** The C library asks these about users and groups, whatever the program is. */
const NAME_SERVICE = /^(\/var)?\/run\/(nscd\/socket|systemd\/userdb\/[\w.]+)$/;

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function isCoveredBy(path: string, entries: string[] = []): boolean {
  return entries.some((entry) => isInFolder(path, entry));
}

function mayWrite({ policy, scratch = [] }: SyscallContext, event: SyscallEvent): boolean {
  const { call, path = "", program = "", error } = event;
  const allowed = policy.audit?.write ?? [];
  // The folders above an allowed path may have to be made first.
  if (isCoveredBy(path, allowed) || (call.startsWith("mkdir") && allowed.some((entry) => isCoveredBy(entry, [path]))))
    return true;
  const plain = plainPath(path);
  if (HARMLESS_DEVICE.test(plain) || LOADER_CACHE.test(plain)) return true;
  if (PYTHON_CACHE.test(plain) && baseName(program).startsWith("python")) return true;
  // A temporary folder is never read-only, so such a path led out of it.
  return error !== "EROFS" && (OWN_PROCESS.test(plain) || isCoveredBy(path, [...TEMPORARY, ...scratch]));
}

function objectionToRead(
  { policy: { audit = {} }, scratch = [] }: SyscallContext,
  event: SyscallEvent,
): Objection | undefined {
  const { path = "", by, program = "", error } = event;
  // In a jail, a relative entry is in the command's own folder.
  const inJail = (entry: string): string[] =>
    /^[/~]/.test(entry) ? [] : scratch.map((folder) => `${folder}/${entry}`);
  if (
    isCoveredBy(
      path,
      audit.deny_read?.flatMap((entry) => [entry, ...inJail(entry)]),
    )
  )
    return { entry: path };
  const plain = plainPath(path);
  // A process's id differs from run to run, so no entry could name it.
  if (PROCESS_SECRETS.test(plain))
    return PROCESS_LISTER.test(program) || isCoveredBy(path, audit.read) ? undefined : { key: "read", entry: "/proc" };
  // An agent loads its own .env file, but the programs that it starts have no need to.
  const isSecret =
    (error !== undefined && CREDENTIAL_FOLDER.test(plain)) ||
    CREDENTIALS.some((pattern) => pattern.test(plain)) ||
    (by === "program" && ENV_FILE.test(plain));
  return isSecret && !isCoveredBy(path, audit.read) ? { key: "read", entry: path } : undefined;
}

/** A program in a folder that the agent may write to can be given any name. */
function mayBeRenamed({ policy, scratch = [] }: SyscallContext, path: string): boolean {
  const writable = path.includes("/node_modules/") ? [] : (policy.audit?.write ?? []);
  return isCoveredBy(path, [...TEMPORARY, ...scratch, ...writable]);
}

function mayStart(context: SyscallContext, { path = "", error }: SyscallEvent): boolean {
  const isListed = (entry: string): boolean => {
    // A program is found by trying each folder of the PATH in turn.
    if (error === "ENOENT") return entry.includes("/") || entry === baseName(path);
    return entry.includes("/") ? isCoveredBy(path, [entry]) : entry === baseName(path) && !mayBeRenamed(context, path);
  };
  return context.policy.audit?.programs?.some(isListed) ?? true;
}

function mayConnect({ policy }: SyscallContext, { source, host = "", port, internal }: SyscallEvent): boolean {
  const allowed = [...(policy.network?.allow ?? []), ...(policy.audit?.connect ?? [])];
  // In the sandbox a name has no address, so the port that would follow its lookup is never seen, and could be any.
  const seenPort = port ?? (source === "strace" ? -1 : undefined);
  return internal === true || NAME_SERVICE.test(host) || listsHost(allowed, host, seenPort);
}

/** Returns why the policy forbids a call, or undefined if it does not. */
export function objectionTo(context: SyscallContext, event: SyscallEvent): Objection | undefined {
  const { audit = {} } = context.policy;
  const { action, call, path, host, port, error, alert } = event;
  if (error !== undefined && audit.expect_denied?.some((tool) => tool === context.tool)) return undefined;
  if (action === "write" && path !== undefined && !mayWrite(context, event)) return { key: "write", entry: path };
  if (action === "exec" && path !== undefined && !mayStart(context, event))
    return { key: "programs", entry: mayBeRenamed(context, path) && error !== "ENOENT" ? path : baseName(path) };
  if (action === "connect" && host !== undefined && !mayConnect(context, event))
    return { key: "connect", entry: showHost({ host: host.includes(":") && port ? `[${host}]` : host, port }) };
  if (action === "privilege" && !audit.privileges?.includes(call)) return { key: "privileges", entry: call };
  const toRead = action === "read" && path !== undefined ? objectionToRead(context, event) : undefined;
  return toRead ?? (alert === undefined ? undefined : { entry: path ?? host ?? call });
}
