// Checks --config-repo and --config-revision. An error never quotes the address, which may hold a token.
import { resolve } from "node:path";
import { InputError, type Problem, quote } from "@trust-boundary/contract";

export interface GitRemote {
  /** The address that git is given. */
  url: string;
  /** The address without credentials, which is the only form that is stored or printed. */
  shown: string;
  credentials: string[];
}

export interface Pin extends GitRemote {
  commit: string;
}

export const PROTOCOLS = ["https", "http", "ssh", "git", "file"];
const FULL_ID = /^([\da-f]{40}|[\da-f]{64})$/i;
const NOT_AN_ADDRESS = "is not a repository's address. Give an https:// or ssh:// URL, user@host:path, or a folder.";

function fromUrl(text: string): GitRemote | string {
  const [, scheme = "", userinfo, rest = ""] = /^(\w+):\/\/(?:([^/]*)@)?(.*)$/.exec(text) ?? [];
  if (!PROTOCOLS.includes(scheme) || rest.startsWith("-") || userinfo?.startsWith("-")) return NOT_AN_ADDRESS;
  if (scheme === "file" && userinfo === undefined) return { url: text, shown: text, credentials: [] };
  // With these characters it is unclear where a password ends, and part of it could be stored.
  if (!URL.canParse(text) || /[@?#]/.test(rest) || /[@?#]/.test(userinfo ?? ""))
    return "is not a plain URL. Leave out any query, and percent-encode each @, /, ? and # in a password or a path.";
  // Over HTTP the user's name is often the token itself.
  const keepsUser = userinfo === undefined || (scheme === "ssh" && !userinfo.includes(":"));
  if (keepsUser) return { url: text, shown: text, credentials: [] };
  const secret = userinfo.slice(userinfo.indexOf(":") + 1);
  return { url: text, shown: `${scheme}://${rest}`, credentials: [userinfo, secret].filter(Boolean) };
}

/** Returns a message if the text is not a valid address. */
function remoteOf(text: string, cwd: string): GitRemote | string {
  if (text === "" || /^-|^[\w+.-]*::|\p{Cc}/u.test(text)) return NOT_AN_ADDRESS;
  if (text.includes("://")) return fromUrl(text);
  // As in git, a colon before any slash means ssh, unless it follows a drive letter.
  if (!/^[^/\\]{2,}:/.test(text)) return { url: resolve(cwd, text), shown: text, credentials: [] };
  return /^(\w[\w.-]*@)?\w[\w.-]*:[^@-][^@]*$/.test(text)
    ? { url: text, shown: text, credentials: [] }
    : NOT_AN_ADDRESS;
}

function revisionProblem(revision: string | undefined): string | undefined {
  if (revision === undefined) return "is needed with --config-repo. Give the full id of a commit.";
  if (FULL_ID.test(revision)) return undefined;
  return `${quote(revision)} is not a full commit id. A branch, a tag or a short id can come to mean another commit. Give what \`git rev-parse <name>^{commit}\` prints.`;
}

export function parsePin(repository: string | undefined, revision: string | undefined, cwd: string): Pin {
  const remote = repository === undefined ? "is needed with --config-revision." : remoteOf(repository, cwd);
  const problem = revisionProblem(revision);
  const problems: Problem[] = [
    ...(typeof remote === "string" ? [{ file: "--config-repo", message: remote }] : []),
    ...(problem ? [{ file: "--config-revision", message: problem }] : []),
  ];
  if (typeof remote === "string" || revision === undefined || problem) throw new InputError(problems);
  return { ...remote, commit: revision.toLowerCase() };
}

/** What messages call the commit's root folder: `name@commit`. */
export function labelOf({ shown, commit }: Pin): string {
  const name = /([\w.-]+?)(\/?\.git)?\/*$/.exec(shown)?.[1]?.replace(/^\.+$/, "") || "suite";
  return `${name}@${commit.slice(0, 12)}`;
}
