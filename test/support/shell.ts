import { execFile } from "node:child_process";
import { delimiter, join } from "node:path";

export const INSTALL_TIMEOUT = 600_000;

/** A user's shell: none of this tree's tools on PATH, and nothing that `npm test` or vitest has set. */
const SHELL = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_config_local_prefix|NODE_(ENV|PATH)|GIT_.*)$/.test(name)),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.endsWith(join("node_modules", ".bin")))
    .join(delimiter),
  GITHUB_STEP_SUMMARY: "",
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
};

export function exec(cwd: string, [file, ...args]: string[], env = {}): Promise<{ code: unknown; output: string }> {
  return new Promise((resolve) => {
    execFile(file, args, { cwd, env: { ...SHELL, ...env } }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, output: stdout + stderr }),
    );
  });
}

export async function succeed(...call: Parameters<typeof exec>): Promise<string> {
  const { code, output } = await exec(...call);
  if (code !== 0) throw new Error(`${call[1].join(" ")} ended with ${code}:\n${output}`);
  return output;
}
