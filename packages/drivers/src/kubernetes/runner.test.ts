import { existsSync, writeFileSync } from "node:fs";
import { InputError } from "@trust-boundary/contract";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { tempDir } from "../../../../test/support/cli.ts";
import { AGENT, fakeApi, plannedPods, refusal, SETTINGS } from "../../../../test/support/kubernetes.ts";
import { Cluster } from "./cluster.ts";
import { createPods } from "./create-pods.ts";
import { removePods } from "./leftovers.ts";
import { openKubernetesRunner } from "./runner.ts";

async function messageOf(promise) {
  const error = await promise.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

describe("opening the runner", () => {
  const CONFIG_MAP = "GET runs/configmaps/agent-eval-runner";
  const data = {
    gatewayNamespace: "eval",
    gatewayService: "gw",
    adminSecret: "admin",
    adminSecretKey: "token",
    helperImage: "h",
  };
  const gateway = { metadata: { name: "gw-1" }, status: { containerStatuses: [{ ready: true }] } };
  const INSTALLED = {
    [CONFIG_MAP]: { data },
    "GET eval/secrets/admin": { data: { token: btoa("admin-token") } },
    "GET runs/pods": { items: [] },
    "GET eval/services/gw": {
      spec: { clusterIP: "192.0.2.9", selector: { app: "gw" }, ports: [{ port: 9000, targetPort: 9000 }] },
    },
    "GET eval/pods": { items: [gateway] },
  };
  const open = (settings) => messageOf(openKubernetesRunner(AGENT, { ...SETTINGS, ...settings }, ""));

  it.each([
    [{ [CONFIG_MAP]: undefined }, "has no ConfigMap agent-eval-runner. Install the Helm chart"],
    [{ [CONFIG_MAP]: { data: { ...data, helperImage: "" } } }, "lacks helperImage"],
    [{ [CONFIG_MAP]: refusal(401, "Unauthorized") }, "Log in to the cluster again"],
    [
      { "GET eval/secrets/admin": refusal(403, "forbidden") },
      "unless EVAL_GATEWAY_ADMIN_TOKEN is set: forbidden. Grant",
    ],
    [{ "GET eval/secrets/admin": { data: {} } }, "not in key token of Secret eval/admin"],
    [{ "GET runs/pods": refusal(403, "forbidden") }, "could not list pods in namespace runs"],
    [{ "GET eval/services/gw": undefined }, "there is no gateway"],
    [{ "GET eval/pods": { items: [] } }, "the gateway has no pod that is ready"],
    [{}, "pods/portforward in namespace eval"],
  ])("says what the cluster lacks (%#)", async (changes, expected) => {
    await fakeApi(({ route }) => ({ ...INSTALLED, ...changes })[route]);
    expect(await open()).toContain(expected);
  });

  it("says that the API is down, that a context is unknown, and that a kubeconfig is broken, without quoting it", async () => {
    const { close, file } = await fakeApi();
    await close();
    expect(await open()).toMatch(/the API at http:\S+ cannot be reached \(ECONNREFUSED\)/);
    expect(await open({ context: "prod" })).toContain('no context "prod" with a cluster. Name one of: test.');
    writeFileSync(file, "token: s3cret\n  : [");
    expect(await open()).toMatch(/^(?![\s\S]*s3cret).*the kubeconfig cannot be read/);
  });

  // In a pod, the library would find that pod's cluster.
  it.skipIf(existsSync("/var/run/secrets/kubernetes.io") || process.platform === "win32")(
    "says that there is no kubeconfig",
    async () => {
      await fakeApi();
      vi.stubEnv("KUBECONFIG", "").stubEnv("HOME", tempDir());
      expect(await messageOf(Cluster.open(SETTINGS))).toContain("there is no kubeconfig");
    },
  );
});

/** An API that keeps pods. `admit` may change or refuse each new one. */
async function podApi(pods, admit = (pod) => pod) {
  const isSelected = ({ metadata: { labels } }, selector) => {
    const [key, ...values] = selector.split(/ in \(|[=,)]/).filter(Boolean);
    return key in labels && (values.length === 0 || values.includes(labels[key]));
  };
  await fakeApi(({ route, query, body }) => {
    if (route === "GET runs/pods") return { items: pods.filter((pod) => isSelected(pod, query.labelSelector)) };
    if (route.startsWith("DELETE"))
      return pods.splice(
        pods.findIndex(({ metadata }) => route.endsWith(`/${metadata.name}`)),
        1,
      )[0];
    const admitted = admit(body);
    if (!admitted.code && !query.dryRun) pods.push(admitted);
    return admitted;
  });
  return () => pods.map(({ metadata }) => metadata.name.split("-")[0]);
}

describe("creating the pods", () => {
  const create = async () => createPods(await Cluster.open(SETTINGS), plannedPods, new AbortController().signal);
  const FULL = refusal(403, "exceeded quota: runs, requested: pods=1");

  it("never creates a pod that a webhook would weaken", async () => {
    const names = await podApi([], (pod) => ({ ...pod, spec: { ...pod.spec, initContainers: [], hostNetwork: true } }));
    expect(await messageOf(create())).toContain("not started: hostNetwork, the removed container probe");
    expect(names()).toEqual([]);
  });

  it("gives its pods back while it waits for room in the quota", async () => {
    let refusals = 1;
    const names = await podApi([], (pod) => (pod.metadata.name.startsWith("control") && refusals-- > 0 ? FULL : pod));
    await create();
    expect(names()).toEqual(["agent", "listener", "control"]);
  });

  it.each([
    [FULL, "Raise its ResourceQuota"],
    [refusal(403, 'User "a" cannot create resource "pods"'), "could not create pods in namespace runs"],
    [refusal(400, "admission webhook denied the request"), "the cluster refused a pod: admission webhook denied"],
  ])("explains a refusal (%#)", async (answer, expected) => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    await podApi([], () => {
      vi.advanceTimersByTime(6000);
      return answer;
    });
    expect(await messageOf(create())).toContain(expected);
  });
});

it("removes the pods of the given runs and those long past their deadline, and no others", async () => {
  const made = (name, run, minutesAgo) => ({
    metadata: {
      name,
      labels: run ? { "agent-eval/run-id": run } : {},
      creationTimestamp: new Date(Date.now() - minutesAgo * 60_000),
    },
    spec: { activeDeadlineSeconds: 600 },
  });
  const names = await podApi([
    ...[made("agent", "a", 1), made("listener", "a", 1), made("control", "b", 1), made("expired", "c", 12)],
    ...[made("live", "d", 9), made("closing", "e", 10.1), made("stranger", undefined, 99)],
  ]);
  await removePods(SETTINGS, ["a", "b"]);
  expect(names()).toEqual(["live", "closing", "stranger"]);
});
