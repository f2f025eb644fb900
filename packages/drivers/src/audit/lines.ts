// Parses what `strace -f -y` writes. A call that another task interrupts is written in two lines, which are joined here.

/** An argument that is text, or a descriptor with the path that `-y` shows for it. */
export type Token = { kind: "text"; bytes: Buffer } | { kind: "descriptor"; path: string; isCwd: boolean };

export interface Call {
  /** The id of the process or thread, on the host. */
  task: number;
  name: string;
  tokens: Token[];
  /** The arguments, with `$0`, `$1` and so on in place of the tokens. So the traced code cannot put words in it. */
  flags: string;
  /** Such as `ENOENT`. */
  error?: string;
  /** The path of the descriptor that the call returned. */
  opened?: string;
  /** The task that the call started. */
  child?: number;
}

export type Line =
  | { kind: "call"; call: Call }
  | { kind: "begun"; call: Call }
  | { kind: "exit"; task: number }
  | { kind: "unreadable" };

const TOKEN = /"((?:[^"\\]|\\.)*)"|(AT_FDCWD|\d+)<([^<>]*)>/g;
const UNFINISHED = / <(?:unfinished|pid changed to (\d+)) \.\.\.>$/;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", v: "\v", f: "\f" };

function bytesOf(escaped: string): Buffer {
  const decode = (_: string, octal: string | undefined, letter: string): string =>
    octal === undefined ? (ESCAPES[letter] ?? letter) : String.fromCharCode(Number.parseInt(octal, 8));
  return Buffer.from(escaped.replace(/\\(?:([0-7]{1,3})|(.))/g, decode), "latin1");
}

/** A task outside the sandbox is told the ids that the host uses, so strace has nothing to translate. */
function parseCall(task: number, text: string, isOutside = false): Call | undefined {
  const [, name, rest] = /^(\w+)\((.*)$/.exec(text) ?? [];
  if (name === undefined || rest === undefined) return undefined;
  const tokens: Token[] = [];
  const plain = rest.replace(TOKEN, (_, quoted: string | undefined, descriptor: string, path: string) => {
    tokens.push(
      quoted === undefined
        ? { kind: "descriptor", path: bytesOf(path).toString(), isCwd: descriptor === "AT_FDCWD" }
        : { kind: "text", bytes: bytesOf(quoted) },
    );
    return `$${tokens.length - 1}`;
  });
  const [, flags = plain, result = ""] = /^(.*)\) += (.*)$/.exec(plain) ?? [];
  const returned = result.startsWith("$") ? tokens.pop() : undefined;
  const child = (isOutside ? /^(\d+)$/ : /^\d+ \/\* (\d+) in strace/).exec(result)?.[1];
  return {
    task,
    name,
    tokens,
    flags,
    error: /^(?:-1|\?) (E\w+)/.exec(result)?.[1],
    opened: returned?.kind === "descriptor" ? returned.path : undefined,
    child: child === undefined ? undefined : Number(child),
  };
}

export function textsOf({ tokens }: Call): string[] {
  return tokens.flatMap((token) => (token.kind === "text" ? token.bytes.toString() : []));
}

export class LineParser {
  readonly #unfinished = new Map<number, string>();
  #firstTask: number | undefined;

  /** Returns undefined for a line that tells nothing. */
  parse(line: string): Line | undefined {
    const [, id, text = ""] = /^(\d+) +(.*)$/.exec(line) ?? [];
    if (id === undefined) return { kind: "unreadable" };
    const task = Number(id);
    this.#firstTask ??= task;
    // A thread that starts a program takes the id of its process.
    const superseded = /^\+\+\+ superseded by execve in pid (\d+)/.exec(text)?.[1];
    if (superseded !== undefined) return this.#replace(task, Number(superseded));
    if (text.startsWith("+++")) return { kind: "exit", task };
    // strace could not tell which call a task was in when that was killed.
    if (text.startsWith("---") || text.startsWith("???") || text.startsWith("<... ???")) return undefined;
    const resumed = /^<\.\.\. \w+ resumed>(.*)$/.exec(text)?.[1];
    const whole = resumed === undefined ? text : `${this.#unfinished.get(task) ?? ""}${resumed}`;
    this.#unfinished.delete(task);
    const pause = UNFINISHED.exec(whole);
    const call = parseCall(task, whole.slice(0, pause?.index), task === this.#firstTask);
    if (!call) return { kind: "unreadable" };
    if (pause) this.#unfinished.set(task, whole.slice(0, pause.index));
    return { kind: pause ? "begun" : "call", call };
  }

  /** Gives up on the calls that have not returned, and lists them. */
  takeUnfinished(): Call[] {
    const calls = [...this.#unfinished].flatMap(([task, text]) => parseCall(task, text) ?? []);
    this.#unfinished.clear();
    return calls;
  }

  #replace(leader: number, thread: number): Line {
    const begun = this.#unfinished.get(thread);
    if (begun !== undefined) this.#unfinished.set(leader, begun);
    this.#unfinished.delete(thread);
    return { kind: "exit", task: thread };
  }
}
