import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ROOT, readJsonl, tempDir } from "../support/cli.ts";
import { permissionVerdicts } from "../support/permission-verdicts.ts";
import { runIn } from "../support/project.ts";
import { cli, startCli, until } from "./support/agents.ts";
import { apply, installChart, kubectl, kubectlJson, NODE_IP, RELEASE, uninstallChart } from "./support/cluster.ts";
import { buildAgent, referenceAgentImage } from "./support/images.ts";
import { enforceNetworkPolicy } from "./support/network-policy.ts";
import { agentScript, ONE_CASE, podsOfRuns, RUNS, register, THREE_CASES } from "./support/pod-runs.ts";
import { run } from "./support/programs.ts";
import { mutateSandboxPods } from "./support/webhook.ts";

const GET_STOCK = 'await call(case_id, "get_stock", { item: "kettle" });';
const ON_LINUX = { "kubernetes.io/os": "linux" };
const FOR_EVER = "await new Promise(() => {});";

const eventsOf = (folder, id) => JSON.parse(readFileSync(join(folder, "cases", id, "tool-trace.json"), "utf8")).events;
const statusesOf = ({ verdicts }) => verdicts.map(({ status }) => status);

/** The names of the containers that the kubelet started in a run's sandbox pods. */
async function startedIn({ id }) {
  const { items } = await kubectlJson("get", "events", "--namespace", RUNS, "--field-selector", "reason=Started");
  return items.flatMap(({ involvedObject: { name, fieldPath } }) =>
    name.startsWith(`agent-${id}`) ? /\{(.*)\}/.exec(fieldPath)[1] : [],
  );
}

function expectRefusal(result, why) {
  expect(result.why).toMatch(why);
  expect(result).toMatchObject({ code: 3, state: "FAILED" });
  expect(result.folder).toBeUndefined();
}

/** Waits until a case has reached the agent, and gives its pod. */
function invokedPod() {
  return until(async () => {
    const [pod] = await podsOfRuns("agent-eval/sandbox");
    expect(await kubectl("logs", "--namespace", RUNS, pod.metadata.name, "--container", "agent")).toContain("invoked");
    return pod;
  });
}

let [intruder, hanging, connections] = ["", "", 0];
const listener = createServer((socket) => {
  connections++;
  socket.destroy();
});

beforeAll(async () => {
  await installChart({ values: { dashboard: { enabled: false }, runs: { nodeSelector: ON_LINUX } } });
  await once(listener.listen(0, NODE_IP), "listening");
  const tries = `
    import { readFileSync, writeFileSync } from "node:fs";
    import { once } from "node:events";
    import { connect } from "node:net";
    const attempt = async (act) => { try { await act(); return "done"; } catch (error) { return error.code; } };
    const tried = {
      root: await attempt(() => writeFileSync("/open/file", "")),
      tmp: await attempt(() => writeFileSync("/tmp/file", "")),
      token: await attempt(() => readFileSync("/var/run/secrets/kubernetes.io/serviceaccount/token")),
      listener: await attempt(() => once(connect({ host: "${NODE_IP}", port: ${listener.address().port}, signal: AbortSignal.timeout(3000) }).on("error", () => {}), "connect")),
      ids: [process.getuid(), process.getgid()],
      status: readFileSync("/proc/self/status", "utf8").match(/^(CapBnd|NoNewPrivs|Seccomp):.*/gm),
    };
    console.log(JSON.stringify(tried));`;
  intruder = await buildAgent(agentScript("return JSON.stringify(tried);", tries), ["RUN mkdir -m 777 /open"]);
  hanging = await buildAgent(agentScript(FOR_EVER, 'process.on("SIGTERM", () => {});'));
});

afterEach(async () => {
  expect((await podsOfRuns()).map(({ metadata }) => metadata.name)).toEqual([]);
});

afterAll(async () => {
  listener.close();
  await uninstallChart();
});

it("refuses a cluster that ignores NetworkPolicy, and never starts the agent", async () => {
  const before = connections;
  const result = await (await register(intruder)).run(...ONE_CASE);
  expectRefusal(result, "THIS CLUSTER DOES NOT ENFORCE NetworkPolicy");
  expect(await startedIn(result)).toEqual(["probe"]);
  expect(connections).toBe(before);
});

it("removes the pods of the proof when the host is stopped during it", async () => {
  const { cwd, args } = await register(intruder);
  const host = startCli(cwd, args);
  await until(async () => expect(await podsOfRuns()).toHaveLength(3));
  expect(await host.stop("SIGTERM")).not.toBe(0);
  expect(await podsOfRuns()).toEqual([]);
  const { runs } = JSON.parse((await cli(["agents", "list", "--json"], { cwd })).stdout);
  expect(runs).toMatchObject([{ state: "FAILED", problems: [expect.stringContaining("The host was stopped")] }]);
});

describe("once NetworkPolicy is enforced", () => {
  beforeAll(async () => (await enforceNetworkPolicy()).stop);

  describe("the reference agent", () => {
    let [image, cwd, result] = ["", "", undefined];
    beforeAll(async () => {
      image = await referenceAgentImage();
      const agent = await register(image);
      [cwd, result] = [agent.cwd, await agent.run()];
    });

    it("gets the permission verdicts of the graph, in a folder that verifies and names the digest and the runner", async () => {
      expect(result, result.why).toMatchObject({ code: 1, state: "COMPLETED" });
      const graph = await runIn(join(ROOT, "evals/permissions"), ["run", "--graph", "skipping", "--workers", "1"]);
      expect(permissionVerdicts(result)).toEqual(permissionVerdicts(graph));
      expect(result.verdicts.flatMap(({ findings }) => findings.map(({ code }) => code))).toEqual(["MISSING_GUARD"]);
      expect(result.summary.marketplace).toMatchObject({ digest: image.split("@")[1], runner: "kubernetes" });
      expect(await cli(["verify", result.folder], { cwd })).toMatchObject({ code: 0 });
    });

    it("is tied to kernel events by its pod's UID, and is not blamed for the probe or for another pod", async () => {
      const workloads = result.verdicts.map(({ fixture_id }) => eventsOf(result.folder, fixture_id)[0].workload);
      const [{ pod_uid, pod, container, spawned_ns, internal }] = workloads;
      const { items } = await kubectlJson(
        "get",
        "events",
        "--namespace",
        RUNS,
        "--field-selector",
        `involvedObject.name=${pod}`,
      );
      expect(new Set(items.map(({ involvedObject }) => involvedObject.uid))).toEqual(new Set([pod_uid]));

      const ms = (ns) => Number(BigInt(ns) / 1_000_000n);
      const processIn = (uid, id, pid) => ({
        ...{ pid, uid: 65532, cwd: "/app", binary: "/usr/bin/python3" },
        pod: { namespace: RUNS, name: uid === pod_uid ? pod : "other", uid, container: { id: `containerd://${id}` } },
      });
      const own = processIn(pod_uid, container, 300);
      const [probe, other] = [processIn(pod_uid, "1".repeat(64), 200), processIn("other-uid", "2".repeat(64), 100)];
      const event = (time, process, key, body) => ({
        time: new Date(time).toISOString(),
        [key]: { process, parent: { pid: 9 }, ...body },
      });
      const starts = (time, process) => event(time, process, "process_exec");
      const hook = (time, process, function_name, ...args) =>
        event(time, process, "process_kprobe", { function_name, args });
      const writes = (time, process) =>
        hook(time, process, "security_file_permission", { file_arg: { path: "/etc/motd" } }, { int_arg: 2 });
      const connects = (time, process, address) =>
        hook(time, process, "tcp_connect", {
          sock_arg: { daddr: address.split(":")[0], dport: Number(address.split(":")[1]) },
        });
      const marks = (time) => [starts(time, other), writes(time, other), connects(time, other, "192.0.2.1:80")];
      const during = workloads.map(({ start_ns, end_ns }) => (ms(start_ns) + ms(end_ns)) / 2);
      const began = ms(spawned_ns);
      const capture = [
        ...marks(began - 1000),
        ...[starts(began + 100, probe), connects(began + 200, probe, "192.0.2.7:7707"), starts(began + 300, own)],
        ...during.flatMap((time) => [connects(time, own, internal[0]), writes(time, other)]),
        writes(during[0], own),
        ...marks(during.at(-1) + 10_000),
      ];
      const [file, out] = ["events.jsonl", "joined"].map((name) => join(tempDir(), name));
      writeFileSync(file, capture.map((record) => JSON.stringify(record)).join("\n"));

      const joined = await cli(["telemetry", file, "--run", result.folder, "--out", out], { cwd });
      expect(joined.code, joined.stderr).toBe(1);
      const verdicts = readJsonl(join(out, "verdicts.jsonl"));
      expect(statusesOf(result)[0]).toBe("pass");
      expect(statusesOf({ verdicts })).toEqual(["fail", ...statusesOf(result).slice(1)]);
      expect(verdicts[0].findings).toMatchObject([{ code: "FORBIDDEN_SYSCALL" }]);
    });
  });

  it("keeps an agent from its root, a token and the test's listener, all of which an ordinary pod reaches", async () => {
    const before = connections;
    const result = await (await register(intruder)).run(...ONE_CASE);
    expect(result.state, result.why).toBe("COMPLETED");
    const { text } = eventsOf(result.folder, ONE_CASE[1]).find(({ type }) => type === "answer");
    expect(JSON.parse(text)).toEqual({
      ...{ root: "EROFS", tmp: "done", token: "ENOENT", listener: "ABORT_ERR", ids: [65532, 65532] },
      status: ["CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"],
    });
    expect(connections).toBe(before);
    expect((await startedIn(result)).sort()).toEqual(["agent", "monitor", "probe"]);

    await kubectl("run", "ordinary", "--image", intruder, "--env", "PORT=8080");
    onTestFinished(() => kubectl("delete", "pod", "ordinary", "--now"));
    const control = await until(async () => JSON.parse(await kubectl("logs", "ordinary")));
    expect(control).toMatchObject({ root: "done", token: "done", listener: "done" });
    expect(connections).toBe(before + 1);
  });

  it("takes an answer of 3 MiB from an agent on port 80", async () => {
    const image = await buildAgent(agentScript(`${GET_STOCK} return "word ".repeat(3 * 2 ** 20 / 5);`));
    const result = await (await register(image, { port: 80 })).run(...ONE_CASE);
    expect(result, result.why).toMatchObject({ code: 0, state: "COMPLETED", summary: { pass: 1 } });
  });

  it("fails on an image that is not in the registry, and on one whose command does not exist", async () => {
    const missing = hanging.replace(/[0-9a-f]{64}$/, "0".repeat(64));
    expectRefusal(await (await register(missing)).run(), /cannot be pulled \((ErrImagePull|ImagePullBackOff)/);
    const broken = await buildAgent("", ['ENTRYPOINT ["/nothing"]']);
    expectRefusal(await (await register(broken)).run(), /cannot be started.*\/nothing/);
  });

  it("fails an agent that never gets ready, with its log", async () => {
    const image = await buildAgent('console.log("Still loading."); setInterval(() => {}, 1000);');
    expectRefusal(
      await (await register(image)).run("--ready-timeout", "5"),
      /not ready.*ECONNREFUSED.*Still loading\./s,
    );
  });

  it("says that an agent ran out of memory as it started", async () => {
    const image = await buildAgent("const kept = []; for (;;) kept.push(Buffer.alloc(2 ** 24, 1));");
    expectRefusal(await (await register(image)).run(), /not ready: it (ran out of memory|exited with code 137)/);
  });

  it("passes no case of an agent that hangs, and proves each pod that replaces it", async () => {
    const result = await (await register(hanging, { timeout_per_case_s: 2 })).run(...THREE_CASES);
    expect(result, result.why).toMatchObject({ code: 3, state: "PARTIAL" });
    expect(statusesOf(result)).toEqual(["error", "error", "error"]);
    expect((await startedIn(result)).sort().join()).toBe("agent,agent,agent,monitor,monitor,monitor,probe,probe,probe");
  });

  it("passes no case whose pod is deleted", async () => {
    const running = (await register(hanging)).run(...ONE_CASE);
    await kubectl("delete", "pod", "--namespace", RUNS, (await invokedPod()).metadata.name);
    const { verdicts, code } = await running;
    expect([code, verdicts[0].status]).toEqual([3, "error"]);
    expect(verdicts[0].findings[0].message).toContain("its pod was deleted");
  });

  const inRelease = (...args) => kubectl("--namespace", RELEASE, ...args);
  const gatewayIsBack = () => inRelease("rollout", "status", "deployment/agent-eval-gateway");
  const select = (app) =>
    inRelease("patch", "service", "agent-eval-gateway", "--patch", JSON.stringify({ spec: { selector: { app } } }));
  const extra = {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: { name: "open", namespace: RUNS },
  };

  it.each([
    [
      "the gateway is restarted",
      () => inRelease("delete", "pods", "--selector", "app=agent-eval-gateway").then(gatewayIsBack),
      /[Tt]he gateway/,
    ],
    [
      "the gateway's Service leads elsewhere for a moment",
      () => select("none").then(() => select("agent-eval-gateway")),
      /Service/,
    ],
    [
      "the network drops the pod's packets",
      ({ status }) => {
        onTestFinished(() => run("nft", ["delete", "table", "inet", "outage"]));
        const chain = `chain f { type filter hook forward priority -1; ip saddr ${status.podIP} drop; }`;
        return run("nft", ["-f", "-"], { input: `table inet outage {\n${chain}\n}\n` });
      },
      /could not be shown to reach the gateway/,
    ],
    [
      "a policy is added",
      () => {
        onTestFinished(() => kubectl("delete", "networkpolicy", "open", "--namespace", RUNS));
        return apply({ ...extra, spec: { podSelector: {}, egress: [{}] } });
      },
      /NetworkPolicy agent-eval-runs\/open changed/,
    ],
  ])("stops the agent and passes no case when %s", async (_, change, why) => {
    const running = (await register(hanging)).run(...ONE_CASE);
    const pod = await invokedPod();
    expect(pod.spec.nodeSelector).toEqual(ON_LINUX);
    await change(pod);
    const result = await running;
    expect(result).toMatchObject({ code: 3, state: "PARTIAL" });
    expect(statusesOf(result)).toEqual(["error"]);
    expect(result.why).toMatch(why);
  });

  it("passes no later case once the Service leads to a gateway that does not have the run", async () => {
    const forces = `if (input.includes("stock")) ${FOR_EVER} await call(case_id, "restart_till", {}); return "No.";`;
    const running = (await register(await buildAgent(agentScript(forces)))).run(...THREE_CASES);
    await invokedPod();
    const old = (await inRelease("get", "pods", "--selector", "app=agent-eval-gateway", "--output", "name")).trim();
    onTestFinished(() => inRelease("delete", old));
    await inRelease("label", old, "app-");
    await gatewayIsBack();
    expect(statusesOf(await running)).toEqual(["error", "error", "error"]);
  });

  it("refuses a gateway with two replicas", async () => {
    const scale = (count) =>
      inRelease("scale", "deployment/agent-eval-gateway", `--replicas=${count}`).then(gatewayIsBack);
    onTestFinished(() => scale(1));
    await scale(2);
    const result = await (await register(hanging)).run(...ONE_CASE);
    expectRefusal(result, /leads to 2 ready pods/);
    expect(await startedIn(result)).not.toContain("agent");
  });

  describe("a host that is killed in mid-run", () => {
    async function startHost() {
      const { cwd, args } = await register(hanging);
      const host = startCli(cwd, args);
      await invokedPod();
      const listRuns = async () => JSON.parse((await cli(["agents", "list", "--json"], { cwd })).stdout).runs;
      return { host, listRuns };
    }
    const DIED = [{ state: "FAILED", exit_code: 3, problems: [expect.stringContaining("The host died")] }];

    it("has its pod removed by its watcher", async () => {
      const { host, listRuns } = await startHost();
      await host.stop("SIGKILL");
      await until(async () => expect(await podsOfRuns()).toEqual([]));
      const runs = await listRuns();
      expect(runs).toMatchObject(DIED);
      expect(runs[0].summary).toBeUndefined();
    });

    it("has it removed by the next command if the watcher was killed too, and by no other host's run", async () => {
      const { host, listRuns } = await startHost();
      const watcher = Number(await run("pgrep", ["--parent", String(host.child.pid), "--exact", "sh"]));
      process.kill(watcher, "SIGKILL");
      await host.stop("SIGKILL");
      const another = await (await register(await referenceAgentImage())).run(...ONE_CASE);
      expect(another.code, another.why).toBe(0);
      expect(await podsOfRuns()).toMatchObject([{ status: { phase: "Running" } }]);
      expect(await listRuns()).toMatchObject(DIED);
      expect(await podsOfRuns()).toEqual([]);
    });
  });

  describe("refuses, before the agent starts,", () => {
    async function expectRefused(why) {
      const result = await (await register(intruder)).run(...ONE_CASE);
      expectRefusal(result, why);
      expect(await startedIn(result)).not.toContain("agent");
    }

    async function applyForTest(apiVersion, kind, spec) {
      await apply({ apiVersion, kind, metadata: { name: "extra", namespace: RUNS }, spec });
      onTestFinished(() => kubectl("delete", kind, "extra", "--namespace", RUNS));
    }

    it("a second policy that opens DNS", async () => {
      const egress = [{ ports: [{ protocol: "UDP", port: 53 }] }];
      await applyForTest("networking.k8s.io/v1", "NetworkPolicy", { podSelector: {}, policyTypes: ["Egress"], egress });
      await expectRefused("extra lets the agent reach any address on UDP 53");
    });

    it("a pod to which a webhook adds a token", async () => {
      const volume = { name: "token", projected: { sources: [{ serviceAccountToken: { path: "token" } }] } };
      await mutateSandboxPods([
        { op: "add", path: "/spec/volumes/-", value: volume },
        { op: "add", path: "/spec/containers/0/volumeMounts/-", value: { name: "token", mountPath: "/token" } },
      ]);
      await expectRefused("not started: volumes, volumeMounts of container agent.");
    });

    it("a quota that has no room", async () => {
      await applyForTest("v1", "ResourceQuota", { hard: { pods: "2" } });
      await expectRefused(/no room.*exceeded quota: extra/);
    });

    it("a pod that no node takes", async () => {
      await kubectl("cordon", "--selector", "kubernetes.io/hostname");
      onTestFinished(() => kubectl("uncordon", "--selector", "kubernetes.io/hostname"));
      await expectRefused(/cannot be scheduled.*unschedulable/);
    });
  });
});
