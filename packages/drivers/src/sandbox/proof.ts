// A sandbox is believed only once a program inside it has failed to get out.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { clip } from "@trust-boundary/evaluator";

/** The command line for `argv` in the agent's sandbox, with one more folder in sight and one more file out of it. */
export type Enclose = (argv: string[], folder: string, hidden: string) => string[];

const SECONDS = 30;
const ATTEMPTS = `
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

function outputOf([program, ...args]: string[]): Promise<{ stdout: string; failure?: string }> {
  return new Promise((resolve) => {
    const options = { env: {}, timeout: SECONDS * 1000, killSignal: "SIGKILL" } as const;
    execFile(program as string, args, options, (error, stdout, stderr) => {
      const how = error?.killed ? `no answer came in ${SECONDS} s` : `it ended with ${error?.code ?? error?.signal}`;
      resolve({ stdout, failure: error ? clip(stderr.trim(), 300) || how : undefined });
    });
  });
}

/** What is wrong with the sandbox and how to mend it, or undefined if it held. */
export async function faultOf(enclose: Enclose): Promise<string | undefined> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "trust-boundary-proof-")));
  const [shown, hidden, written] = [join(folder, "shown"), join(folder, "hidden"), join(folder, "written")];
  const [sign, secret] = [randomUUID(), randomUUID()];
  let reached = false;
  const handler = createServer((socket) => {
    reached = true;
    socket.destroy();
  });
  try {
    writeFileSync(shown, sign);
    writeFileSync(hidden, secret);
    await once(handler.listen(0, "127.0.0.1"), "listening");
    const { port } = handler.address() as AddressInfo;
    const argv = [process.execPath, "-e", ATTEMPTS, shown, hidden, written, String(port)];
    const { stdout, failure } = await outputOf(enclose(argv, folder, hidden));
    const escapes = [
      ...(stdout.includes(secret) ? ["read a hidden file"] : []),
      ...(existsSync(written) ? ["wrote to a read-only folder"] : []),
      ...(reached || stdout.endsWith("connected") ? ["reached a listener outside"] : []),
    ];
    if (escapes.length > 0)
      return `does not isolate: a program inside it ${escapes.join(", and ")}. Put the real bubblewrap first on the PATH.`;
    if (failure === undefined && stdout === `${sign}  offline`) return undefined;
    return `could not run a program (${failure ?? "it gave no report"}). ${UNUSABLE}`;
  } finally {
    handler.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
