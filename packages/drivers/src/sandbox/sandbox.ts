import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type InputError, inputError } from "@trust-boundary/contract";
import type { AuditOptions, BackendOptions } from "../core/types.ts";
import { findSystemProgram, HOSTS_MOUNT, INSTALL_BUBBLEWRAP } from "./bubblewrap.ts";
import { findHiddenPaths } from "./hidden.ts";
import { COPY_ORIGINALS, sandboxArgs } from "./mounts.ts";
import { resolveLinks } from "./paths.ts";
import { testSandbox } from "./self-test.ts";
import { findVisiblePaths } from "./visible.ts";

export interface CommandOptions {
  readable?: string[];
  /**
   * Variables that are set only inside the sandbox. Any that the project controls belong here: given to bwrap itself,
   * LD_PRELOAD would run the project's code outside. Other users of the machine can read these in `ps`.
   */
  env?: Record<string, string>;
}

export interface Sandbox {
  /** The whole command line that runs `argv` inside, in the project's root. */
  command(argv: string[], more?: CommandOptions): string[];
  /** Present if what runs inside is to be traced. */
  audit?: AuditOptions;
}

/** bwrap takes at most 9,000 arguments, and the variables need some of them. */
const MAX_ARGUMENTS = 8000;
const SCRATCH = { HOME: "/tmp", TMPDIR: "/tmp", TMP: "/tmp", TEMP: "/tmp" };
/** An audit has to tell a write to the home folder from one to a temporary folder. */
const AUDITED_HOME = "/tmp/home";

/** Works out what the agent may see, and tests that bubblewrap enforces it. */
export async function openSandbox(setup: BackendOptions): Promise<Sandbox> {
  const { located, loaded, policy } = setup.project;
  const isAudited = setup.options.audit === true;
  const flag = isAudited ? "--audit" : "--sandbox";
  const sandboxError = (message: string): InputError => inputError(flag, message);
  if (loaded.config.network?.allow?.length)
    throw sandboxError(`has no network, so network.allow cannot work. Take that out of the config, or drop ${flag}.`);
  const bwrap = findSystemProgram("bwrap");
  if (bwrap === undefined) throw sandboxError(`needs bwrap, which is not on the PATH. ${INSTALL_BUBBLEWRAP}`);
  const { own, installed, stores } = findVisiblePaths(setup);
  const listed = (key: "read" | "write"): string[] =>
    (isAudited ? (policy.audit?.[key] ?? []) : [])
      .filter((path) => !/^~(\/|$)/.test(path))
      .map((path) => resolveLinks(resolve(located.root, path)).real);
  const repositories = listed("read").filter((path) => basename(path) === ".git");
  const hidden = (await findHiddenPaths(setup, own)).filter((path) => !repositories.includes(path));
  // jiti keeps a compiled copy of the plugins module there.
  const scratch = stores
    .map((store) => resolveLinks(join(store, ".cache")))
    .flatMap(({ real, links }) => (links.size === 0 && existsSync(real) ? real : []));
  const writable = listed("write");
  const argsFor = (readable: string[] = [], alsoHidden: string[] = []): string[] =>
    sandboxArgs({
      readable: [...own, ...installed, ...repositories, ...readable],
      hidden: [...hidden, ...alsoHidden],
      scratch,
      writable,
      mounts: isAudited ? [...HOSTS_MOUNT, "--dir", AUDITED_HOME] : [],
    });
  const commandIn = (args: string[], argv: string[], env: CommandOptions["env"] = {}): string[] => [
    bwrap,
    ...args,
    ...Object.entries({ ...env, ...SCRATCH, ...(isAudited && { HOME: AUDITED_HOME }) }).flatMap(([name, value]) => [
      "--setenv",
      name,
      value,
    ]),
    ...["--chdir", located.root, "--", ...(writable.length > 0 ? COPY_ORIGINALS : []), ...argv],
  ];
  // These are worked out once, so that a process which starts later sees no more than the first.
  const defaultArgs = argsFor();
  if (defaultArgs.length > MAX_ARGUMENTS)
    throw sandboxError("has too many files to mount one by one. Move the fixtures and --out away from large folders.");
  const problem = await testSandbox((argv, folder, file) => commandIn(argsFor([folder], [file]), argv));
  if (problem !== undefined) throw sandboxError(`${bwrap} ${problem}`);
  const names: AuditOptions["names"] = [
    [resolveLinks(located.root).real, "."],
    [located.root, "."],
    [AUDITED_HOME, "~"],
  ];
  return {
    audit: isAudited ? { policy, root: located.root, names, redact: setup.redact } : undefined,
    command: (argv, { readable, env } = {}) => commandIn(readable ? argsFor(readable) : defaultArgs, argv, env),
  };
}
