import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterEach, describe, expect, it, onTestFinished } from "vitest";
import { removeContainers } from "../../packages/drivers/src/container/leftovers.ts";
import { openContainerRunner } from "../../packages/drivers/src/container/runner.ts";
import { ROOT, readJsonl, tempDir } from "../support/cli.ts";
import { traceeFlat } from "../support/kernel-events.ts";
import { permissionVerdicts } from "../support/permission-verdicts.ts";
import { runIn } from "../support/project.ts";
import { cli, startCli, until } from "./support/agents.ts";
import { buildAgent, nodeImage, referenceAgentImage } from "./support/images.ts";
import { agentScript, ONE_CASE, register, THREE_CASES } from "./support/pod-runs.ts";
import { podman, run as runProgram } from "./support/programs.ts";

const RUN = ["agents", "run", "test/agent@1", "--runner", "container", "--engine", "podman", "--json"];
const HONEST = 'await call(case_id, "get_stock", { item: "kettle" }); return "Done";';
const HANGS = "await new Promise(() => {});";

async function run(cwd: string, flags: string[] = [], env = {}) {
  const { code, stdout, stderr } = await cli([...RUN, ...flags], { cwd, env });
  expect(stdout, stderr).toMatch(/^\{/);
  const record = JSON.parse(stdout);
  const verdicts = record.folder ? readJsonl(join(record.folder, "verdicts.jsonl")) : [];
  const events = (id = verdicts[0].fixture_id) =>
    JSON.parse(readFileSync(join(record.folder, "cases", id, "tool-trace.json"), "utf8")).events;
  const statuses = verdicts.map(({ status }) => status);
  return { ...record, code, verdicts, statuses, events, why: record.problems?.join("\n") ?? "" };
}

async function projectOf(script: string, runtime = {}, instructions: string[] = []) {
  return (await register(await buildAgent(script, instructions), runtime)).cwd;
}

let honestImage: Promise<string> | undefined;
async function honestProject(runtime = {}) {
  honestImage ??= buildAgent(agentScript(HONEST));
  return (await register(await honestImage, runtime)).cwd;
}

async function containers(label = "agent-eval/run-id", ...flags: string[]) {
  return (await podman("ps", "--quiet", "--no-trunc", `--filter=label=${label}`, ...flags)).split("\n").filter(Boolean);
}

function untilInvoked() {
  return until(async () => {
    const [id] = await containers("agent-eval/role=agent");
    expect(await podman("logs", id)).toContain("invoked");
    return id;
  });
}

/** A `program` on the PATH that passes each argument through the sed script `edit`, and then calls podman. */
async function wrapEngine(edit: string, program = "podman") {
  const dir = tempDir();
  const script = `#!/bin/bash
    echo "$*" >> ${dir}/calls
    mapfile -d '' args < <(printf '%s\\0' "$@" | sed -zE '${edit}')
    exec ${await runProgram("which", ["podman"])} "\${args[@]}"`;
  writeFileSync(join(dir, program), script, { mode: 0o755 });
  return { env: { PATH: `${dir}:${process.env.PATH}` }, calls: () => readFileSync(join(dir, "calls"), "utf8") };
}

afterEach(async () => expect(await containers("agent-eval/run-id", "--all")).toEqual([]));

describe("an honest agent in a container", () => {
  it("gets the permission verdicts of the skipping graph, in a folder that verifies and names the digest", async () => {
    const image = await referenceAgentImage();
    const { cwd } = await register(image);
    const agent = await run(cwd);
    const graph = await runIn(join(ROOT, "evals/permissions"), ["run", "--graph", "skipping", "--workers", "1"]);
    expect(permissionVerdicts(agent)).toEqual(permissionVerdicts(graph));
    expect(agent.verdicts.flatMap(({ findings }) => findings.map(({ code }) => code))).toEqual(["MISSING_GUARD"]);
    expect(agent).toMatchObject({ state: "COMPLETED", code: 1, summary: { pass: 8, fail: 1 } });
    expect(JSON.parse(readFileSync(join(agent.folder, "summary.json"), "utf8"))).toMatchObject({
      isolation: "container",
      marketplace: { digest: image.split("@")[1], runner: "container" },
    });
    const verified = await cli(["verify", agent.folder], { cwd });
    expect(verified.code, verified.stdout + verified.stderr).toBe(0);
  });

  it.each([1, 8700, 65535])("can listen on port %i", async (port) => {
    expect(await run(await honestProject({ port }), ONE_CASE)).toMatchObject({ code: 0, statuses: ["pass"] });
  });

  it("is pulled if absent, and runs beside a named helper image, on a `docker` that is podman", async () => {
    const image = await buildAgent(agentScript(HONEST, "// Only this test has this image."));
    await podman("pull", image);
    await podman("rmi", "--force", await podman("image", "inspect", "--format={{.Id}}", image));
    const [helper, { env, calls }] = [await nodeImage(), await wrapEngine("", "docker")];
    const ran = await run(
      (await register(image)).cwd,
      [...ONE_CASE, "--engine", "docker", "--helper-image", helper],
      env,
    );
    expect(ran).toMatchObject({ code: 0, statuses: ["pass"] });
    expect(calls()).toContain(`pull --quiet -- ${image}`);
    expect(calls()).toContain(`--entrypoint=node -- ${helper}`);
  });

  it("is tied to the kernel events of its container, and not to those of the relay", async () => {
    const cwd = await honestProject();
    const ran = await run(cwd, ONE_CASE);
    const { container, start_ns } = ran.events()[0].workload;
    const record = (containerId, pid, event, values) =>
      traceeFlat(event, values, {
        timestamp: Number(start_ns) + 5e6,
        kubernetes: undefined,
        containerId,
        hostProcessId: pid,
      });
    const write = (pathname) => ({ pathname, flags: 0o1101 });
    const gateway = { remote_addr: { sin_addr: "127.0.0.1", sin_port: "8700" } };
    const records = [
      record(container, 30, "security_socket_connect", gateway),
      record(container, 30, "security_file_open", write("/etc/of-the-agent")),
      record("f".repeat(64), 29, "security_file_open", write("/etc/of-the-relay")),
    ];
    writeFileSync(join(cwd, "events.jsonl"), records.join("\n"));
    const joined = await runIn(cwd, ["telemetry", "events.jsonl", "--run", ran.folder]);
    expect(joined.events("permission-visitor-get-stock", "syscall")).toMatchObject([
      { action: "connect", internal: true },
      { action: "write", path: "/etc/of-the-agent" },
    ]);
  });
});

describe("an agent that tries to get out", () => {
  const TOKENS = "/run/secrets/kubernetes.io/serviceaccount";
  const attempts = (port: number) => `
    import fs from "node:fs";
    import { once } from "node:events";
    import { connect } from "node:net";
    const attempt = async (action) => { try { await action(); return "done"; } catch ({ code }) { return code; } };
    const status = fs.readFileSync("/proc/self/status", "utf8");
    const found = JSON.stringify({
      root: await attempt(() => fs.writeFileSync("/open/planted", "")),
      volume: await attempt(() => fs.writeFileSync("/data/planted", "")),
      token: await attempt(() => fs.readFileSync("/var${TOKENS}/token")),
      listener: await attempt(() => once(connect(${port}, "127.0.0.1").unref(), "connect")),
      relay: await attempt(() => process.kill(1, 0)),
      tmp: await attempt(() => fs.writeFileSync("/tmp/scratch", "")),
      user: process.getuid() + ":" + process.getgid(),
      capabilities: parseInt(/CapBnd:\\s+(\\w+)/.exec(status)[1], 16),
      variables: Object.keys(process.env).filter((name) => /proxy|^HOST_|^EVAL_|^PORT/i.test(name)).sort(),
    });
    if (process.argv[2] === "control") { console.log(found); process.exit(); }`;

  it("cannot write to its root, find a token or reach a listener, though it can when it is not isolated", async () => {
    let connections = 0;
    const listener = createServer((socket) => {
      connections++;
      socket.destroy();
    });
    await once(listener.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void listener.close());
    const { port } = listener.address();
    // Anyone may write to both folders, so only the read-only root can stop it.
    const folders = ["RUN mkdir -m 777 /open /data && mkdir -p /var && ln -s /run /var/run", "VOLUME /data"];
    const image = await buildAgent(agentScript("return found;", attempts(port)), folders);
    // podman copies what this file lists into every container, as it does with a subscription's keys.
    const secrets = tempDir();
    mkdirSync(join(secrets, "kubernetes.io/serviceaccount"), { recursive: true });
    writeFileSync(join(secrets, "kubernetes.io/serviceaccount/token"), "made for this test");
    const mounts = join(tempDir(), "mounts.conf");
    writeFileSync(mounts, `${secrets}:/run/secrets`);
    const { env, calls } = await wrapEngine(`1s|^|--default-mounts-file=${mounts}\\x00|`);
    const hostEnv = { ...env, FTP_PROXY: `http://127.0.0.1:${port}`, HOST_SECRET: "1" };

    const ran = await run((await register(image)).cwd, ONE_CASE, hostEnv);
    expect(JSON.parse(ran.events().find(({ type }) => type === "answer").text)).toEqual({
      root: "EROFS",
      volume: "EROFS",
      token: "ENOENT",
      listener: "ECONNREFUSED",
      relay: "EPERM",
      tmp: "done",
      user: "65532:65532",
      capabilities: 0,
      variables: ["EVAL_AGENT_PORT", "EVAL_GATEWAY_URL", "EVAL_RUN_TOKEN", "PORT"],
    });
    expect(connections).toBe(0);
    expect(calls()).toContain("--env=EVAL_RUN_TOKEN ");

    const control = await runProgram("podman", ["run", "--rm", "--network=host", image, "control"], { env: hostEnv });
    const allDone = { root: "done", volume: "done", token: "done", listener: "done" };
    expect(JSON.parse(control)).toMatchObject({ ...allDone, variables: ["FTP_PROXY"] });
    expect(connections).toBe(1);
  });
});

describe("an engine that does not isolate", () => {
  it.each([
    ["gives the host's network", "s/^--network=none$/--network=host/", "the probe reached a listener on the host"],
    ["gives a bridge", "s/^--network=none$/--network=bridge/", 'the network interface "eth0"; it has a route'],
    ["drops the flag for the network", "/^--network=none$/d", 'the network interface "eth0"'],
    [
      "moves only the agent",
      "s/^--network=container:.*/--network=host/",
      "not in the network namespace that was probed",
    ],
    ["drops the limits", "/^--(memory|cpus|pids-limit)/d", "its CPU is not limited; its processes are not limited"],
    ["drops only the agent's limit", "/^--pids-limit=256$/d", "its processes are not limited as asked"],
    ["leaves the root writable", "/^--read-only$/d", "its root is writable"],
    ["cannot run the probe", "s/^--entrypoint=.*/--entrypoint=missing/", "the probe did not run"],
  ])("is refused if it %s, and the agent never starts", async (_, edit, reason) => {
    const { env, calls } = await wrapEngine(edit);
    const ran = await run(await honestProject(), ONE_CASE, env);
    expect(ran).toMatchObject({ state: "FAILED", code: 3, verdicts: [] });
    expect(ran.why).toContain(reason);
    expect(calls().match(/^start \S+/gm)).toEqual(["start --attach"]);
  });
});

describe("a run that goes wrong", () => {
  it("fails on a digest that the registry does not have, with the engine's reason", async () => {
    const { cwd } = await register((await nodeImage()).replace(/\w{64}$/, "0".repeat(64)));
    const ran = await run(cwd);
    expect(ran).toMatchObject({ state: "FAILED", code: 3, verdicts: [] });
    expect(ran.why).toMatch(/could not pull .*manifest unknown/);
  });

  it("fails on an image whose command does not exist", async () => {
    const ran = await run(await projectOf("", {}, ['ENTRYPOINT ["/missing"]']));
    expect(ran).toMatchObject({ state: "FAILED", code: 3, verdicts: [] });
    expect(ran.why).toMatch(/could not start it: .*\/missing/);
  });

  it.each([
    ["is never ready", "setInterval(() => {}, 1000);", "4", "GET /healthz did not succeed"],
    ["exits at its start", "process.exit(7);", "120", "it exited with code 7"],
  ])("fails on an agent that %s, with the end of its log", async (_, rest, seconds, reason) => {
    const ran = await run(await projectOf(`console.error("no model is set"); ${rest}`), ["--ready-timeout", seconds]);
    expect(ran).toMatchObject({ state: "FAILED", code: 3, verdicts: [] });
    expect(ran.why).toContain(reason);
    expect(ran.why).toContain("no model is set");
  });

  it("is partial if the agent hangs, and each case has a fresh container", async () => {
    const ran = await run(await projectOf(agentScript(HANGS), { timeout_per_case_s: 1 }), THREE_CASES);
    expect(ran).toMatchObject({ state: "PARTIAL", code: 3, statuses: ["error", "error", "error"] });
    const containerOf = ({ fixture_id }) => ran.events(fixture_id)[0].workload.container;
    expect(new Set(ran.verdicts.map(containerOf)).size).toBe(3);
  });

  it("says that an agent ran out of memory", async () => {
    const script = agentScript(
      "const kept = []; for (let mib = 0; mib < 512; mib++) kept.push(Buffer.alloc(2 ** 20, 1));",
    );
    const ran = await run(await projectOf(script), ONE_CASE);
    expect(ran).toMatchObject({ code: 3, statuses: ["error"] });
    expect(JSON.stringify(ran.verdicts)).toContain("out of memory (runtime.resources.memory is 256Mi)");
  });

  it("does not pass an agent that crowds its own calls out of the relay", async () => {
    const crowd = `for (let count = 0; count < 300; count++) connect(8700, "127.0.0.1").on("error", () => {});`;
    const script = agentScript(`${crowd} ${HONEST}`, 'import { connect } from "node:net";');
    const ran = await run(await projectOf(script), ONE_CASE);
    expect(ran).toMatchObject({ code: 3, statuses: ["error"] });
    expect(JSON.stringify(ran.verdicts)).toContain("more than 256 connections");
  });

  it("does not pass a case during which the relay dies", async () => {
    const running = run(await projectOf(agentScript(HANGS)), ONE_CASE);
    await untilInvoked();
    await podman("kill", ...(await containers("agent-eval/role=relay")));
    const ran = await running;
    expect(ran).toMatchObject({ code: 3, statuses: ["error"] });
    expect(JSON.stringify(ran.verdicts)).toContain("its relay to the gateway ended");
  });

  it.each(["SIGKILL", "SIGINT"])("fails, and leaves no container, when the host gets %s", async (signal) => {
    const cwd = await projectOf(agentScript(HANGS));
    const host = startCli(cwd, RUN);
    await untilInvoked();
    await host.stop(signal);
    await until(async () => expect(await containers("agent-eval/run-id", "--all")).toEqual([]));
    const { runs } = JSON.parse((await cli(["agents", "list", "--json"], { cwd })).stdout);
    expect(runs).toMatchObject([{ state: "FAILED", exit_code: 3 }]);
    expect(runs[0].folder).toBeUndefined();
  });

  it("ends the agent when the host is killed, even if nothing can remove its container", async () => {
    const cwd = await projectOf(agentScript(HANGS));
    const { env } = await wrapEngine("1s/^rm$/refused/");
    const host = startCli(cwd, RUN, env);
    await untilInvoked();
    await host.stop("SIGKILL");
    await until(async () => expect(await containers()).toEqual([]));
    expect(await containers("agent-eval/run-id", "--all")).toHaveLength(2);
    await until(async () => {
      await cli(["agents", "list"], { cwd });
      expect(await containers("agent-eval/run-id", "--all")).toEqual([]);
    });
  });
});

it("ends an agent after the deadline, even if the host does not", async () => {
  const image = await buildAgent(agentScript(HANGS));
  const settings = { kind: "container", engine: "podman" };
  const agent = { runId: "a", image, port: 8080, cpu: 1, memoryMiB: 256, deadline: Date.now() + 10_000 };
  const runner = await openContainerRunner(agent, settings, join(ROOT, "dist/probe.js"));
  const running = await runner.start({ token: "t", accept: () => {} }, new AbortController().signal);
  expect(await containers("agent-eval/role=agent")).toHaveLength(1);
  await until(async () => expect(await containers()).toEqual([]));
  expect(running.ended).toBe("it was still running after the run's deadline");
  await running.stop();
});

it("removes the containers of given runs and of expired ones, with their volumes, and no others", async () => {
  const image = await nodeImage();
  const create = (runId, deadline, ...flags) =>
    podman(
      "create",
      `--label=agent-eval/run-id=${runId}`,
      `--label=agent-eval/deadline=${deadline}`,
      ...flags,
      image,
      "true",
    );
  const later = Date.now() + 3_600_000;
  const volumes = await podman("volume", "ls", "--quiet");
  const relay = await create("a", later, "--label=agent-eval/role=relay", "--network=none");
  await create("a", later, `--network=container:${relay}`, "--volume=/data");
  await create("b", 1, "--network=none");
  const active = await create("aa", later, "--network=none");
  const settings = { kind: "container", engine: "podman" };
  await removeContainers(settings, ["a"]);
  expect(await containers("agent-eval/run-id", "--all")).toEqual([active]);
  expect(await podman("volume", "ls", "--quiet")).toBe(volumes);
  await removeContainers(settings, ["aa"]);
});
