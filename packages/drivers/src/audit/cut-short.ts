// Finds the calls that failed only because of the sandbox. Code may give up at one, and never do what it would outside.
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { type Policy, quote } from "@trust-boundary/contract";
import { objectionTo } from "@trust-boundary/evaluator";
import type { AuditReport, TracedCall } from "@trust-boundary/session";

/** What a read-only mount answers, what a file that is mounted by itself does, and what a move between mounts does. */
const MOUNT_ERRORS = ["EROFS", "EBUSY", "EXDEV"];
/** git looks for a repository whatever it is asked, but these commands need none. */
const GIT_ALONE = /^(init|clone|ls-remote|version|--version|help|--help)$/;
/** Many programs stamp their version with one of these as they start, and go on without it. */
const GIT_STAMP = /^(rev-parse|describe|log|show)$/;
const SCRIPT = /\.(sh|bash|py|[cm]?[jt]s|rb|pl|php|jar)$/;
const NO_POLICY: Policy = { version: 1 };

/** The first word that is not one of git's own options or an option's value. */
function gitCommandIn([, ...args]: string[]): string {
  const isCommand = (word: string, at: number): boolean =>
    GIT_ALONE.test(word) || (!word.startsWith("-") && !/^-[cC]$/.test(args[at - 1] ?? ""));
  return args.find(isCommand) ?? "";
}

export class CutShort {
  readonly #policy: Policy;
  readonly #root: string;
  /** The programs that this machine has and the sandbox lacks, by name, until one of that name has started. */
  readonly #missing = new Map<string, string | undefined>();
  /** The names of the scripts that programs were given to run. */
  readonly #scripts = new Set<string>();
  /** The first message for each reason. */
  readonly #messages = new Map<string, string>();
  #gitCommand = "";
  isLoading = true;

  constructor(policy: Policy, root: string) {
    this.#policy = policy;
    this.#root = root;
  }

  note(call: TracedCall): void {
    this.#noteWrite(call);
    this.#noteProgram(call);
    this.#noteGit(call);
  }

  takeGaps(): NonNullable<AuditReport["gaps"]> {
    const sought = [...this.#missing.values()].find((path) => path !== undefined);
    if (sought !== undefined)
      this.#add(
        "program_not_in_sandbox",
        `The agent looked for ${sought}, which the sandbox does not have, so what that program does is not known. Install it under /usr or in the project.`,
      );
    const gaps = [...this.#messages].map(([reason, message]) => ({ reason, message }));
    this.#missing.clear();
    this.#scripts.clear();
    this.#messages.clear();
    return gaps;
  }

  #add(reason: string, message: string): void {
    if (!this.#messages.has(reason)) this.#messages.set(reason, message);
  }

  #noteWrite(call: TracedCall): void {
    const { action, path, error = "" } = call;
    if (!MOUNT_ERRORS.includes(error) || !objectionTo({ policy: NO_POLICY }, { ...call, action: "write" })) return;
    // Programs that meet EXDEV copy the file instead, but Node's `rename` throws.
    if (error === "EXDEV" && call.by === "program") return;
    const isAllowed = !objectionTo({ policy: this.#policy }, { ...call, action: "write" });
    if (action === "write" && isAllowed)
      this.#add(
        "write_not_possible",
        `audit.write allows ${path}, but the sandbox could not (${error}), so what follows that write is not known. List the folder that holds it.`,
      );
    else if (action === "other")
      this.#add(
        "write_not_possible",
        `The agent asked whether it may write to ${path}, and the sandbox said no, so what it would do with a yes is not known. If it may, add that to audit.write in the config.`,
      );
  }

  #noteProgram({ action, path = "", argv = [], by, error }: TracedCall): void {
    const name = basename(path);
    for (const word of argv) if (SCRIPT.test(word)) this.#scripts.add(basename(word));
    if (action === "exec" && error === undefined) this.#missing.set(name, undefined);
    if (error !== "ENOENT" || this.#missing.has(name) || !path.startsWith("/")) return;
    // A shell looks along the PATH, and tries to start only what it finds.
    const isSought =
      action === "exec" || (by === "program" && (/\/(s?bin|shims)$/.test(dirname(path)) || this.#scripts.has(name)));
    if (isSought && existsSync(path)) this.#missing.set(name, path);
  }

  #noteGit({ action, path = "", argv = [], program = "", error }: TracedCall): void {
    if (action === "exec" && basename(path) === "git") this.#gitCommand = gitCommandIn(argv);
    const isSought = error === "ENOENT" && basename(path) === ".git" && basename(program) === "git";
    const isNeedless = GIT_ALONE.test(this.#gitCommand) || (this.isLoading && GIT_STAMP.test(this.#gitCommand));
    if (isSought && !isNeedless && existsSync(resolve(this.#root, path)))
      this.#add(
        "repository_hidden",
        `git ${this.#gitCommand} found no repository, since the sandbox hides it, so what follows is not known. To show the agent its history, fixtures included, add ${quote(path)} to audit.read in the config.`,
      );
  }
}
