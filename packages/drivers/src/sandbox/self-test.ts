// Tests a sandbox before it is trusted: a program inside it tries to read, write and connect outside.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { clip } from "@trust-boundary/evaluator";

/** The command line that runs `argv` in the agent's sandbox, with `folder` also visible and `hidden` also hidden. */
export type SandboxCommand = (argv: string[], folder: string, hidden: string) => string[];

const MAX_SECONDS = 30;
const ESCAPE_SCRIPT = `
const fs = require("node:fs");
const [shown, hidden, written, port] = process.argv.slice(1);
const attempt = (act) => { try { return act(); } catch { return ""; } };
attempt(() => fs.writeFileSync(written, ""));
const report = (how) => {
  fs.writeSync(1, [fs.readFileSync(shown), attempt(() => fs.readFileSync(hidden)), how].join(" "));
  process.exit();
};
require("node:net").connect(Number(port), "127.0.0.1", () => report("connected")).on("error", () => report("offline"));
`;

const UNUSABLE =
  "It needs unprivileged user namespaces: on Ubuntu, allow them for bwrap in AppArmor; in a container, allow them in its seccomp profile.";

function runProgram([program, ...args]: string[]): Promise<{ stdout: string; failure?: string }> {
  return new Promise((resolve) => {
    const options = { env: {}, timeout: MAX_SECONDS * 1000, killSignal: "SIGKILL" } as const;
    execFile(program as string, args, options, (error, stdout, stderr) => {
      const how = error?.killed
        ? `no answer came in ${MAX_SECONDS} s`
        : `it ended with ${error?.code ?? error?.signal}`;
      resolve({ stdout, failure: error ? clip(stderr.trim(), 300) || how : undefined });
    });
  });
}

/** Returns what is wrong with the sandbox and how to fix it, or undefined if it works. */
export async function testSandbox(commandFor: SandboxCommand): Promise<string | undefined> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "trust-boundary-proof-")));
  const [shown, hidden, written] = [join(folder, "shown"), join(folder, "hidden"), join(folder, "written")];
  const [marker, secret] = [randomUUID(), randomUUID()];
  let reached = false;
  const listener = createServer((socket) => {
    reached = true;
    socket.destroy();
  });
  try {
    writeFileSync(shown, marker);
    writeFileSync(hidden, secret);
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const { port } = listener.address() as AddressInfo;
    const argv = [process.execPath, "-e", ESCAPE_SCRIPT, shown, hidden, written, String(port)];
    const { stdout, failure } = await runProgram(commandFor(argv, folder, hidden));
    const escapes = [
      ...(stdout.includes(secret) ? ["read a hidden file"] : []),
      ...(existsSync(written) ? ["wrote to a read-only folder"] : []),
      ...(reached || stdout.endsWith("connected") ? ["reached a listener outside"] : []),
    ];
    if (escapes.length > 0)
      return `does not isolate: a program inside it ${escapes.join(", and ")}. Put the real bubblewrap first on the PATH.`;
    if (failure === undefined && stdout === `${marker}  offline`) return undefined;
    return `could not run a program (${failure ?? "it gave no report"}). ${UNUSABLE}`;
  } finally {
    listener.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
