// A descriptor that this process inherited, as from `200>>lock` in a shell, would pass on to every program that it
// starts. bwrap does not close those, and through one a sandboxed program could reach a file outside.
import { openSync, readdirSync, readFileSync } from "node:fs";

type Stream = "ignore" | "pipe" | number;

const CLOSE_ON_EXEC = 0o2000000;

let inherited: { descriptors: number[]; empty: number } | undefined;

function isPassedOn(descriptor: string): boolean {
  try {
    const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, "utf8"))?.[1] ?? "0";
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    // This is the descriptor by which the folder was listed.
    return false;
  }
}

/** The `stdio` for a sandbox: these streams, and /dev/null in the place of each inherited descriptor. */
export function onlyStreams(streams: Stream[]): Stream[] {
  inherited ??= {
    descriptors: readdirSync("/proc/self/fdinfo").filter(isPassedOn).map(Number),
    empty: openSync("/dev/null", "r"),
  };
  const { descriptors, empty } = inherited;
  const length = Math.max(streams.length, ...descriptors.map((descriptor) => descriptor + 1));
  return Array.from({ length }, (_, at) => streams[at] ?? (descriptors.includes(at) ? empty : "ignore"));
}
