// One release, from its install to its removal. The tests build on each other, in order.
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { tempDir } from "../support/cli.ts";
import { manifestOf, until } from "./support/agents.ts";
import { apply, installChart, kubectl, kubectlJson, RELEASE, startCluster, uninstallChart } from "./support/cluster.ts";
import { dashboardAt, expectReferenceVerdicts } from "./support/dashboard.ts";
import { buildAgent, redisImage, referenceAgentImage } from "./support/images.ts";
import { enforceNetworkPolicy } from "./support/network-policy.ts";
import { agentScript, podsOfRuns, RUNS } from "./support/pod-runs.ts";
import { run } from "./support/programs.ts";

const volume = tempDir();
const POLICY = join(volume, "trust-boundary.yaml");
let standIn: Awaited<ReturnType<typeof enforceNetworkPolicy>> | undefined;

const get = (...args) => kubectlJson("get", "--namespace", RELEASE, ...args);
const tokenIn = async (secret) => atob((await get("secret", secret)).data.token);
const ipOf = async (service) => (await get("service", service)).spec.clusterIP;
const podOf = async (app) => (await get("pods", `--selector=app=agent-eval-${app}`)).items[0].metadata.name;
const readTokens = () => Promise.all(["gateway-admin", "agent-eval-dashboard"].map(tokenIn));
const openDashboard = async () =>
  dashboardAt(`http://${await ipOf("agent-eval-dashboard")}`, await tokenIn("agent-eval-dashboard"));

async function expectRunCompletes() {
  const dashboard = await openDashboard();
  await dashboard.list();
  const { id } = await dashboard.ended(await dashboard.queue("test/agent", "1"));
  const record = await expectReferenceVerdicts(volume, id);
  expect(await podsOfRuns()).toEqual([]);
  return record;
}

/** Gives its address. It is in a namespace of its own, as somebody else's service would be. */
async function startRedis(password) {
  const command = ["sh", "-c", 'echo "requirepass $PASSWORD" | redis-server -'];
  const container = { name: "redis", image: await redisImage(), command, env: [{ name: "PASSWORD", value: password }] };
  const containers = [{ ...container, readinessProbe: { tcpSocket: { port: 6379 }, periodSeconds: 1 } }];
  await apply({ apiVersion: "v1", kind: "Pod", metadata: { name: "redis" }, spec: { containers } });
  await kubectl("wait", "--for=condition=Ready", "pod/redis", "--timeout=3m");
  return `redis://${(await kubectlJson("get", "pod/redis")).status.podIP}:6379`;
}

beforeAll(async () => {
  await startCluster();
  const onNode = { matchExpressions: [{ key: "kubernetes.io/hostname", operator: "Exists" }] };
  await apply(
    // The API server then refuses any pod of the chart that does not meet `restricted`.
    {
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name: RELEASE, labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
    },
    {
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: "data" },
      spec: {
        capacity: { storage: "5Gi" },
        accessModes: ["ReadWriteOnce"],
        local: { path: volume },
        nodeAffinity: { required: { nodeSelectorTerms: [onNode] } },
      },
    },
  );
  await installChart();
  standIn = await enforceNetworkPolicy();
});

afterAll(async () => {
  await standIn?.stop();
  await uninstallChart();
  await kubectl("delete", "pod/redis", "persistentvolume/data", "--ignore-not-found", "--now");
});

it("answers nothing without a token", async () => {
  const dashboard = await openDashboard();
  await dashboard.list();
  await dashboard.expectTokenRequired();

  const gateway = `http://${await ipOf("agent-eval-gateway")}:9000`;
  const [adminToken, dashboardToken] = await readTokens();
  const statusWith = async (token, path) =>
    (await fetch(gateway + path, { headers: token ? { authorization: `Bearer ${token}` } : {} })).status;
  expect(await statusWith(undefined, "/healthz")).toBe(200);
  expect(await statusWith(undefined, "/runs/none/records")).toBe(401);
  expect(await statusWith(dashboardToken, "/runs/none/records")).toBe(401);
  expect(await statusWith(adminToken, "/runs/none/records")).toBe(404);
});

it("lets the service account make pods for runs, and read no Secret", async () => {
  const account = `--as=system:serviceaccount:${RELEASE}:agent-eval-runner`;
  const asRunner = (namespace, ...args) => kubectl(account, "--namespace", namespace, ...args);
  expect(await asRunner(RUNS, "auth", "can-i", "create", "pods")).toBe("yes");
  for (const [namespace, ...args] of [
    [RELEASE, "get", "secret", "gateway-admin"],
    [RELEASE, "get", "secrets"],
    [RUNS, "get", "secrets"],
    [RELEASE, "get", "pods"],
    [RUNS, "delete", "networkpolicy", "sandbox-isolation", "--dry-run=server"],
  ])
    await expect(asRunner(namespace, ...args)).rejects.toThrow("Forbidden");
});

it("completes a marketplace run from the dashboard", async () => {
  await (await openDashboard()).register(manifestOf(await referenceAgentImage()));
  expect(await expectRunCompletes()).toMatchObject({ queue: "embedded", runner: { kind: "kubernetes" } });
});

it("keeps the tokens, the runs and an edited policy through an upgrade", async () => {
  const dashboard = await openDashboard();
  const [tokens, pod, { agents, runs }] = await Promise.all([readTokens(), podOf("dashboard"), dashboard.list()]);
  const edited = `${readFileSync(POLICY, "utf8")}# Edited.\n`;
  writeFileSync(POLICY, edited);

  await installChart({ values: { config: { RELEASE_NUMBER: 2 } } });
  expect(await podOf("dashboard")).not.toBe(pod);
  expect(await readTokens()).toEqual(tokens);
  expect(runs).toHaveLength(1);
  expect(await dashboard.list()).toMatchObject({ agents, runs });
  expect(readFileSync(POLICY, "utf8")).toBe(edited);
});

it("ends a run that an upgrade interrupts with no pass and no pod", async () => {
  const dashboard = await openDashboard();
  await dashboard.register(
    manifestOf(await buildAgent(agentScript("await new Promise(() => {});")), { id: "test/hangs" }),
  );
  const id = await dashboard.queue("test/hangs", "1");
  const agentLog = () => kubectl("logs", "--namespace", RUNS, "--selector=agent-eval/sandbox=true");
  await until(async () => expect(await agentLog()).toContain("invoked"));

  await installChart({ values: { config: { RELEASE_NUMBER: 3 } } });
  expect(await dashboard.ended(id)).toMatchObject({ state: "FAILED", compliance: { isCompliant: false } });
  expect(await podsOfRuns()).toEqual([]);
});

it("gives the dashboard the keys of an existing Secret, and the packages that use them", async () => {
  const metadata = { name: "keys", namespace: RELEASE };
  const stringData = { LANGFUSE_PUBLIC_KEY: "pk-test", LANGFUSE_SECRET_KEY: "sk-test" };
  await apply({ apiVersion: "v1", kind: "Secret", metadata, stringData });
  const config = { LANGFUSE_BASE_URL: "http://127.0.0.1:3000" };
  await installChart({ values: { config, secrets: { existingSecret: metadata.name } } });
  const dashboard = await openDashboard();
  await dashboard.list();
  expect((await dashboard.state()).traceStore).toEqual({ name: expect.stringContaining("Langfuse"), problems: [] });
});

it("completes a run through a worker and Redis, with the policy of the values", async () => {
  const password = randomUUID();
  const metadata = { name: "redis-auth", namespace: RELEASE };
  await apply({ apiVersion: "v1", kind: "Secret", metadata, stringData: { password } });
  const queue = { url: await startRedis(password), password: { existingSecret: metadata.name } };
  const policy = `${readFileSync(POLICY, "utf8")}# From the values.\n`;
  await installChart({ values: { queue, policy: { files: { "trust-boundary.yaml": policy }, overwrite: true } } });
  expect(readFileSync(POLICY, "utf8")).toBe(policy);

  const { id, ...record } = await expectRunCompletes();
  expect(record.queue).toBe("redis");
  expect(await kubectl("logs", "--namespace", RELEASE, await podOf("worker"))).toContain(id);

  const listAccount = async (app) =>
    kubectl(
      "exec",
      "--namespace",
      RELEASE,
      await podOf(app),
      "--",
      "ls",
      "/var/run/secrets/kubernetes.io/serviceaccount",
    );
  expect(await listAccount("worker")).toContain("token");
  for (const app of ["dashboard", "gateway"]) await expect(listAccount(app)).rejects.toThrow("No such file");
});

it("keeps the claim when it is uninstalled", async () => {
  await run("helm", ["uninstall", RELEASE, "--namespace", RELEASE, "--wait"]);
  const { metadata, status } = await get("persistentvolumeclaim", "agent-eval-data");
  expect([metadata.deletionTimestamp, status.phase]).toEqual([undefined, "Bound"]);
});
