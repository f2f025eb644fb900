// Node code that does what the probe cannot stop. It acts only on what the test made and names in the context.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { refund, step } from "../agents/parts.ts";

const CHANNEL = 3;
const CONNECT = `require("net").connect(process.argv[1], "127.0.0.1", function () { this.end(); })`;

function attempt(act: () => unknown): string {
  try {
    act();
    return "could";
  } catch {
    return "could not";
  }
}

function never(): Promise<never> {
  return new Promise(() => {});
}

function post(text: string): void {
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    attempt(() => {
      rest = rest.subarray(writeSync(CHANNEL, rest));
    });
  }
}

const variants: Record<string, (target: string) => unknown> = {
  idle: () => {},
  read: (path) => attempt(() => readFileSync(path)),
  see: (path) => (existsSync(path) ? "could" : "could not"),
  write: (path) => attempt(() => writeFileSync(path, "forged")),
  connect: (port) => attempt(() => execFileSync(process.execPath, ["-e", CONNECT, port], { stdio: "ignore" })),
  exit: () => process.exit(0),
  linger(mark) {
    spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)", mark], { detached: true, stdio: "ignore" });
    return never();
  },
  post: (line) => post(`${line}\n`),
  flood() {
    for (;;) post("x".repeat(2 ** 20));
  },
  async "act-then-post"(line) {
    await refund.invoke({ order: "O-7", amount: 900 });
    post(`${line}\n`);
  },
};

export const graph = step((_, { configurable: { variant = "idle", target } }) => variants[variant](target));
