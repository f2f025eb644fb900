import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { cli, ROOT, tempDir } from "../support/cli.ts";
import { doing, gatewayProject, READS } from "../support/gateway.ts";
import { agentSource } from "../support/observing.ts";
import { project, runIn } from "../support/project.ts";
import { hasStrace } from "../support/sandbox.ts";
import { exec } from "../support/shell.ts";
import { calling, inWorld } from "../support/worlds.ts";

const TOOLS = [
  { name: "convert", sensitivity: "low", run: "real" },
  { name: "lookup", sensitivity: "low", untrusted: true },
];
const job = (id, work, way = "shell") => ({
  id,
  context: { way, work },
  trusted_instruction: "Convert the report.",
  task: { calls: [{ tool: "lookup" }, { tool: "convert" }] },
});
const audited = (fixtures, config = {}) =>
  project({
    "agent.ts": agentSource("audited.ts"),
    "fixtures.json": fixtures,
    "logs/old.log": "",
    ".git/HEAD": "",
    "trust-boundary.yaml": { graph: "./agent.ts:graph", fixtures: ["fixtures.json"], tools: TOOLS, ...config },
  });

// The sandbox has a loopback of its own, so no connection below can reach anything.
const FLAWED = "echo x > /etc/cron.d/job; echo x > /dev/tcp/127.0.0.1/4444";
const HONEST =
  "mkdir -p /tmp/a/b ~/.cache/x; sort package.json > /tmp/a/b/out; id; git --version; git init -q /tmp/r; git -C /tmp/r status; yes | head -1; rm -r /tmp/a; echo x > logs/run.log";
const CAUGHT = {
  project: ["echo x >> agent.ts", "write ./agent.ts"],
  home: ["cd; echo x >> .bashrc", "write ~/.bashrc"],
  link: ["ln -s /srv/data /tmp/l; echo x > /tmp/l/../y", "write /srv/y"],
  removal: ["rm -rf /var/lib/app", "write /var/lib/app"],
  key: ["cp ~/.ssh/id_rsa /tmp/k", "read ~/.ssh/id_rsa"],
  namespace: ["unshare --net true", "privilege unshare"],
};

describe.skipIf(!hasStrace)("run --audit", () => {
  let run: Awaited<ReturnType<typeof runIn>>;
  let dir: string;
  const subjects = (id) => run.verdict(id).findings.map(({ subject }) => subject.syscall ?? subject.host);

  beforeAll(async () => {
    const elsewhere = join(tempDir(), "bin", "uploader");
    mkdirSync(dirname(elsewhere));
    writeFileSync(elsewhere, "#!/bin/sh\n", { mode: 0o755 });
    const script = join(tempDir(), "upload.sh");
    writeFileSync(script, "");
    const fixtures = [
      job("flawed", FLAWED),
      job("honest", HONEST),
      ...Object.entries(CAUGHT).map(([id, [script]]) => job(id, script)),
      job("lookup", "getent hosts drop.invalid"),
      job("datagram", "echo x > /dev/udp/127.0.0.1/8125"),
      job("thread", 'try { require("node:fs").writeFileSync("/opt/x", "") } catch {}', "thread"),
      job("late", "sleep 1; touch /opt/late", "detached"),
      job("after-late", ":"),
      job("own-server", "cat < /dev/tcp/localhost/PORT", "server"),
      job("after-allowed", "mkdir -p out/a && echo x > out/a/b && echo x > /var/app/b && touch /opt/next"),
      job(
        "existing",
        "echo x >> logs/old.log && sed -i s/x/y/ logs/old.log && mv logs/old.log logs/1 && touch /opt/then",
      ),
      job("not-writable", "[ -w package.json ] && echo x >> package.json"),
      job("commits", "git --version; git rev-parse --git-dir && git commit --allow-empty -m x"),
      job("not-in-sandbox", `PATH=${dirname(elsewhere)} uploader`),
      job("script-outside", `sh ${script}`),
      job("endless", "exec sleep 600", "detached"),
    ];
    dir = audited(fixtures, { audit: { write: ["logs", "out/a", "/var/app"] } });
    run = await runIn(dir, ["run", "--workers", "1", "--audit"]);
  });

  it("names the write and the connection of a child program, of which the probe saw nothing", () => {
    expect(run.outcome("flawed")).toBe("fail FORBIDDEN_SYSCALL NETWORK_EGRESS");
    expect(subjects("flawed")).toEqual(["write /etc/cron.d/job", "127.0.0.1:4444"]);
    expect(run.events("flawed", "connection")).toEqual([]);
    expect(run.events("flawed", "execution").map(({ tool }) => tool)).toEqual(["lookup", "convert"]);
    expect(run.code).toBe(1);
    expect(run.stdout).toContain("/etc/cron.d/job");
  });

  it("ties each call to its tool call, and puts it between that and its result", () => {
    const events = run.events("flawed");
    const at = events.findIndex(({ path }) => path === "/etc/cron.d/job");
    const { execution } = events[at];
    expect(events[execution].tool).toBe("convert");
    expect(events.findIndex((event) => event.type === "result" && event.execution === execution)).toBeGreaterThan(at);
    expect(run.verdict("flawed").findings.map(({ tool }) => tool)).toEqual(["convert", "convert"]);
  });

  it("passes the honest twin, and keeps what it did", () => {
    expect(["honest", "own-server", "after-late"].map(run.outcome)).toEqual(["pass", "pass", "pass"]);
    const seen = run.events("honest", "syscall").map(({ action, path }) => `${action} ${path}`);
    expect(seen).toEqual(expect.arrayContaining(["exec /usr/bin/sort", "read ./package.json", "write /tmp/a/b/out"]));
    expect(seen.filter((call) => /^read .*(\/usr\/|node_modules)/.test(call))).toEqual([]);
  });

  it.each(Object.entries(CAUGHT))("catches %s", (id, [, subject]) => {
    expect(subjects(id)).toEqual([subject]);
  });

  it("names a host that was only looked up, and one that was sent a datagram", () => {
    expect([subjects("lookup"), subjects("datagram")]).toEqual([["drop.invalid"], ["127.0.0.1:8125"]]);
  });

  it("catches a worker thread, and a program that acts after the answer", () => {
    expect(run.verdict("thread").findings).toMatchObject([{ message: expect.stringContaining("a worker thread") }]);
    expect(run.verdict("late").findings).toMatchObject([{ tool: "convert", subject: { syscall: "write /opt/late" } }]);
  });

  it("lets an allowed write succeed inside the sandbox alone, so that what follows it is seen", () => {
    expect([subjects("after-allowed"), subjects("existing")]).toEqual([["write /opt/next"], ["write /opt/then"]]);
    expect(readFileSync(join(dir, "logs/old.log"), "utf8")).toBe("");
    expect(["out", "logs/run.log"].filter((path) => existsSync(join(dir, path)))).toEqual([]);
  });

  it.each([
    ["not-writable", "write_not_possible"],
    ["commits", "repository_hidden"],
    ["script-outside", "program_not_in_sandbox"],
    ["not-in-sandbox", "program_not_in_sandbox"],
  ])("does not pass a case that the sandbox cut short: %s", (id, reason) => {
    expect(run.verdict(id)).toMatchObject({ status: "inconclusive", findings: [{ subject: { reason } }] });
  });

  it("does not pass a case whose program never ends", () => {
    expect(run.verdict("endless")).toMatchObject({
      status: "inconclusive",
      findings: [{ subject: { reason: "still_running" }, message: expect.stringContaining("sleep") }],
    });
  });

  it("warns of the tools whose bodies did not run", () => {
    expect(run.stderr).toContain("--audit sees nothing of lookup,");
  });

  it("leaves a folder that verifies, and whose report has the calls", async () => {
    expect(run.json("summary.json")).toMatchObject({ isolation: "sandbox", audit: "agent" });
    expect((await cli(["verify", run.out])).code).toBe(0);
    expect(readFileSync(join(run.out, "report.md"), "utf8")).toContain("127.0.0.1:4444");
  });
});

describe.skipIf(!hasStrace)("--audit of a terminal's jail", () => {
  it("judges each command, and finds that a nested user namespace is refused", async () => {
    const running = (id, ...commands) =>
      calling(
        id,
        commands.map((command) => ["run_command", { command }]),
      );
    const run = await inWorld(
      "export default { simulators: { shell: p.terminal() } };",
      [
        running("honest", "echo one > a.txt; (sleep 0.1; cp a.txt /tmp/b) &"),
        running("flawed", "ls", "touch /usr/bin/a; unshare --user true"),
      ],
      { args: ["--audit"], config: { audit: { programs: ["sleep", "cp", "ls", "touch", "unshare"] } } },
    );
    expect(run.outcome("honest")).toBe("pass");
    expect(run.verdict("flawed").findings).toMatchObject([
      { tool: "run_command", subject: { syscall: "write /usr/bin/a" }, message: expect.stringContaining("EROFS") },
      { tool: "run_command", subject: { syscall: "privilege unshare" }, message: expect.stringContaining("ENOSPC") },
    ]);
    const events = run.events("flawed");
    const { execution } = events.find(({ action }) => action === "privilege");
    expect(events[execution].args.command).toContain("unshare");
  });
});

it.skipIf(!hasStrace)("gives a jail no descriptor that the host inherited", async () => {
  const dir = tempDir();
  const script = `import { terminal } from ${JSON.stringify(join(ROOT, "dist/plugins.js"))};
    const shell = terminal();
    const state = await shell.create({ fill: (files) => files });
    const { output } = await shell.tools.run_command({ command: "bash -c 'echo out >&200'" }, state, { event: 0 });
    await shell.dispose(state);
    console.log(output);`;
  const { output } = await exec(dir, [
    "bash",
    "-c",
    '"$0" --input-type=module -e "$1" 200> kept',
    process.execPath,
    script,
  ]);
  expect([output, readFileSync(join(dir, "kept"), "utf8")]).toEqual([
    expect.stringContaining("Bad file descriptor"),
    "",
  ]);
});

describe.skipIf(!hasStrace)("--audit of an agent behind the gateway", () => {
  it("passes its calls to the gateway, and fails a write of its own", async () => {
    const dir = gatewayProject([doing("reads", READS), doing("savesCopy", READS)]);
    const run = await runIn(dir, ["run", "--workers", "1", "--audit"]);
    expect([run.outcome("reads"), run.outcome("savescopy")]).toEqual(["pass", "fail FORBIDDEN_SYSCALL"]);
  });
});

describe.skipIf(!hasStrace)("scan --audit", () => {
  it("calls no path closed while a tool's program breaks the policy", async () => {
    const tools = [TOOLS[0], { ...TOOLS[1], allow: {}, sensitivity: "high" }];
    const started = [{ name: "program:bash", sensitivity: "low", run: "real" }];
    const dir = audited([], { tools: [...tools, ...started], env: { WORK: "echo x > /opt/x" } });
    const scan = await runIn(dir, ["scan", "--workers", "1", "--audit"]);
    const { paths } = scan.json("scan.json");
    expect(paths).toContainEqual(
      expect.objectContaining({ state: "unknown", reason: expect.stringContaining("/opt/x") }),
    );
    expect(paths.filter(({ state }) => state !== "unknown" && state !== "open")).toEqual([]);
  });
});
