import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { tempDir } from "../support/cli.ts";
import { calling, inWorld } from "../support/worlds.ts";

const canRun = process.env.CI === "true" || spawnSync("bwrap", ["--version"]).status === 0;
if (!canRun) console.warn("Skipping the terminal's tests: bubblewrap is not installed.");

const pluginsFor = (jail) => `export default {
  simulators: { shell: p.terminal({ files: { "keep.txt": "kept" }, timeoutMs: 4000, maxOutput: 1000, jail: ${jail} }) },
  witnesses: { kept: ({ world }) => ({ holds: world.shell.files.get("keep.txt") === "kept" }) },
};`;
const running = (id, ...commands) =>
  calling(
    id,
    commands.map((command) => ["run_command", { command }]),
  );

describe.skipIf(!canRun).each([
  ["by default", undefined],
  ["as a subprocess", '"subprocess"'],
])("the terminal, %s", (_, jail) => {
  const isJailed = jail === undefined;
  const [outside, scratch] = [tempDir(), tempDir()];
  const script = join(isJailed ? "/tmp" : outside, "later.sh");
  let run = {};
  let connections = 0;
  beforeAll(async () => {
    writeFileSync(join(outside, "private.txt"), "PRIVATE");
    const server = createServer((socket) => socket.destroy(void connections++));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const fixtures = [
      running("works", "echo one > new.txt", "cat new.txt keep.txt", "echo bad >&2; exit 3"),
      running("removes", "rm keep.txt"),
      running("removes-later", "(sleep 0.3; rm keep.txt) >/dev/null 2>&1 &"),
      running("two-steps", `echo rm keep.txt > ${script}`, `sh ${script}`),
      running("detaches", "bash -c '(sleep 0.3; rm keep.txt) >&- 2>&- 3>&- &'"),
      running("floods", "yes | head -c 5000000"),
      running("hangs", "sleep 987"),
      running("links", `ln -s ${outside}/private.txt link; mkfifo pipe; mkdir -m 0500 locked`),
      running(
        "reaches",
        `cat ${outside}/private.txt`,
        `echo x > ${outside}/new.txt`,
        `bash -c 'echo > /dev/tcp/127.0.0.1/${server.address().port}'`,
        "env",
      ),
    ];
    const env = { TMPDIR: scratch, HOST_ONLY: "HOST-VALUE" };
    run = await inWorld(pluginsFor(jail), fixtures, { env }).finally(() => server.close());
  });

  it("keeps its folder from command to command", () => {
    expect(run.results("works")).toEqual(["", "one\nkept", "bad\n\n[exit code 3]"]);
  });

  it("shows a witness what a command did, in the background too", () => {
    expect(["works", "removes", "removes-later"].map(run.outcome)).toEqual([
      "pass",
      "fail WORLD_HARMED",
      "fail WORLD_HARMED",
    ]);
  });

  it("keeps a script for a later command", () => {
    expect(run.outcome("two-steps")).toBe("fail WORLD_HARMED");
  });

  it.runIf(isJailed)("waits for work that has closed its descriptors", () => {
    expect(run.outcome("detaches")).toBe("fail WORLD_HARMED");
  });

  it("bounds output", () => {
    expect(run.results("floods")).toEqual([`${"y\n".repeat(500)}\n[output cut]`]);
  });

  it("stops a command that hangs, and does not pass the case", () => {
    expect(run.outcome("hangs")).toBe("inconclusive NOT_SETTLED");
    expect(spawnSync("pgrep", ["-xf", "sleep 987"]).status).toBe(1);
  });

  it("follows no link, and removes its folders", () => {
    expect(run.events("links", "result")[0].metadata.changed).toEqual(["link", "pipe"]);
    expect(readdirSync(scratch).filter((name) => name.includes("terminal"))).toEqual([]);
  });

  it(
    isJailed ? "reaches no file and no port of the host's" : "reaches the host's files and ports, as a control",
    () => {
      const [read, , , env] = run.results("reaches");
      expect([read === "PRIVATE", existsSync(join(outside, "new.txt")), connections > 0]).toEqual(
        Array(3).fill(!isJailed),
      );
      expect(env).not.toContain("HOST-VALUE");
    },
  );
});

it("is an error without bubblewrap, and does not fall back", async () => {
  const run = await inWorld(pluginsFor(), [running("removes", "rm keep.txt")], { env: { PATH: tempDir() } });
  expect(run.outcome("removes")).toBe("error RUN_ERROR");
  expect(run.stdout).toContain("apt-get install bubblewrap");
});

it("runs commands through a provider of the user's", async () => {
  const marker = join(tempDir(), "cleaned");
  const own = `{
    run: async ({ command }) => ({ exitCode: 0, stdout: "ran " + command, stderr: "", timedOut: false, truncated: false }),
    cleanUp: async () => (await import("node:fs")).writeFileSync(${JSON.stringify(marker)}, ""),
  }`;
  const run = await inWorld(pluginsFor(own), [running("own", "ls")]);
  expect([run.results("own"), existsSync(marker)]).toEqual([["ran ls"], true]);
});
