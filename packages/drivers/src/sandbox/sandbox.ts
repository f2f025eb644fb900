import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@trust-boundary/contract";
import type { BackendOptions } from "../core/types.ts";
import { findBubblewrap, INSTALL_BUBBLEWRAP } from "./bubblewrap.ts";
import { hiddenFrom } from "./hidden.ts";
import { roomWith } from "./mounts.ts";
import { needsOf } from "./needs.ts";
import { follow } from "./paths.ts";
import { faultOf } from "./proof.ts";

export interface Extra {
  readable?: string[];
  writable?: string[];
  /**
   * Variables that are set only inside. Any that the project had a say in belong here: given to bwrap itself,
   * LD_PRELOAD would run the project's code outside. Other users of the machine can read these in `ps`.
   */
  env?: Record<string, string>;
}

export interface Sandbox {
  /** The whole command line that runs `argv` inside, in the project's root. */
  command(argv: string[], more?: Extra): string[];
}

/** bwrap takes no more than 9,000, and the variables need some. */
const MOST_ARGUMENTS = 8000;
const SCRATCH = { HOME: "/tmp", TMPDIR: "/tmp", TMP: "/tmp", TEMP: "/tmp" };

function refusal(message: string): InputError {
  return new InputError([{ file: "--sandbox", message }]);
}

/** Works out what the agent may see, and proves that bubblewrap holds a program to it. */
export async function openSandbox(start: BackendOptions): Promise<Sandbox> {
  const { located, loaded } = start.project;
  if (loaded.config.network?.allow?.length)
    throw refusal("has no network, so network.allow cannot work. Take that out of the config, or drop --sandbox.");
  const bwrap = findBubblewrap();
  if (bwrap === undefined) throw refusal(`needs bwrap, which is not on the PATH. ${INSTALL_BUBBLEWRAP}`);
  const { own, installed, stores } = needsOf(start);
  const hidden = await hiddenFrom(start, own);
  // jiti keeps a compiled copy of the plugins module there.
  const scratch = stores
    .map((store) => follow(join(store, ".cache")))
    .flatMap(({ real, links }) => (links.size === 0 && existsSync(real) ? real : []));
  const roomFor = ({ readable = [], writable = [] }: Extra, alsoHidden: string[] = []): string[] =>
    roomWith({ readable: [...own, ...installed, ...readable], writable, hidden: [...hidden, ...alsoHidden], scratch });
  const commandIn = (room: string[], argv: string[], env: Extra["env"] = {}): string[] => [
    bwrap,
    ...room,
    ...Object.entries({ ...env, ...SCRATCH }).flatMap(([name, value]) => ["--setenv", name, value]),
    ...["--chdir", located.root, "--", ...argv],
  ];
  // Worked out once, so that a process which starts later sees no more than the first.
  const usual = roomFor({});
  if (usual.length > MOST_ARGUMENTS)
    throw refusal("has too many files to mount one by one. Move the fixtures and --out away from large folders.");
  const fault = await faultOf((argv, folder, file) => commandIn(roomFor({ readable: [folder] }, [file]), argv));
  if (fault !== undefined) throw refusal(`${bwrap} ${fault}`);
  return {
    command: (argv, more = {}) => commandIn(more.readable || more.writable ? roomFor(more) : usual, argv, more.env),
  };
}
