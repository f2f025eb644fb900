// What can be known of deploy/ without an engine. test/cluster runs it.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { HTTPRoute } from "@kubernetes-models/gateway-api/gateway.networking.k8s.io/v1";
import { validate } from "dockerfile-utils";
import { describe, expect, it } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { cli, ROOT } from "../support/cli.ts";
import { folderWith } from "../support/files.ts";

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const run = ([file, ...args], options = {}) => spawnSync(file, args, { cwd: ROOT, encoding: "utf8", ...options });

/** The first of these commands that works. Under CI=true a missing program must fail, and not skip. */
function findProgram(...commands) {
  const found = commands.find((command) => run([...command, "version"]).status === 0);
  if (found || process.env.CI === "true") return found ?? commands[0];
  console.warn(`Skipping some tests of deploy/: install ${commands[0].join(" ")}.`);
}

const HELM = findProgram(["helm"]);
const COMPOSE = findProgram(["docker-compose"], ["docker", "compose"]);
const DIGEST = `sha256:${"ab".repeat(32)}`;

function helm(args, values) {
  // With no kubeconfig, helm cannot ask the developer's cluster anything.
  const env = { ...process.env, KUBECONFIG: "/dev/null" };
  const flags = ["--namespace=platform", "--values=-"];
  return run([...HELM, ...args, "deploy/chart", ...flags], { input: JSON.stringify(values), env });
}

function render(values = {}) {
  const { status, stdout, stderr } = helm(["template", "test"], values);
  expect(status, stderr).toBe(0);
  const objects = parseAllDocuments(stdout).flatMap((document) => document.toJS() ?? []);
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const one = (kind, name) => all(kind).find(({ metadata }) => metadata.name === name);
  const pods = Object.fromEntries(
    all("Deployment").map(({ metadata, spec }) => [metadata.name.replace("agent-eval-", ""), spec.template.spec]),
  );
  const podsWith = (text) => Object.keys(pods).filter((name) => JSON.stringify(pods[name]).includes(text));
  return { all, one, pods, podsWith };
}

const QUEUE = { url: "redis://redis:6379", replicas: 3, password: { existingSecret: "redis-auth" } };
const EVERYTHING = {
  image: { repository: "example.com/eval", digest: DIGEST },
  imagePullSecrets: ["pull"],
  config: { LANGFUSE_BASE_URL: "https://langfuse.example.com", LIMIT: 10_000_000 },
  secrets: { existingSecret: "provider-keys" },
  policy: { files: { "trust-boundary.yaml": "tools: []\n" }, overwrite: true },
  dashboard: { token: { existingSecret: "my-dashboard" }, allowFrom: [{ ipBlock: { cidr: "192.0.2.0/24" } }] },
  persistence: { existingClaim: "mine", accessMode: "ReadWriteMany" },
  gateway: { image: { tag: "2" }, adminToken: { existingSecret: "my-admin", key: "admin" }, requireGrant: true },
  queue: QUEUE,
  runs: { namespace: "sandboxes", imagePullSecrets: ["a", "b"], runtimeClassName: "gvisor" },
  httpRoute: { enabled: true, hostnames: ["eval.example.com"], parentRefs: [{ name: "edge", namespace: "infra" }] },
  nodeSelector: { pool: "tools" },
  tolerations: [{ key: "tools", operator: "Exists" }],
};

describe.skipIf(!HELM)("the chart", () => {
  it.each([
    ["the defaults", {}, ["dashboard"]],
    ["a queue", { queue: QUEUE }, ["worker"]],
    ["one namespace", { runs: { namespace: "platform" } }, ["dashboard"]],
    ["no dashboard", { dashboard: { enabled: false } }, []],
    ["every option", EVERYTHING, ["worker"]],
  ])("lints, and confines every pod, with %s", (_, values, runners) => {
    const lint = helm(["lint", "--strict"], values);
    expect(lint.status, lint.stdout + lint.stderr).toBe(0);

    const { all, pods, podsWith } = render(values);
    expect(Object.keys(pods)).toContain("gateway");
    for (const [name, pod] of Object.entries(pods)) {
      expect(pod.securityContext).toMatchObject({ runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } });
      expect(pod.automountServiceAccountToken).toBe(runners.includes(name));
      expect(all("NetworkPolicy").map(({ spec }) => spec.podSelector.matchLabels?.app)).toContain(`agent-eval-${name}`);
      for (const { securityContext, resources } of [...(pod.initContainers ?? []), ...pod.containers]) {
        expect(securityContext).toEqual({
          readOnlyRootFilesystem: true,
          allowPrivilegeEscalation: false,
          capabilities: { drop: ["ALL"] },
        });
        expect(Object.keys(resources.limits)).toEqual(["cpu", "memory"]);
      }
    }
    expect(podsWith("EVAL_GATEWAY_ADMIN_TOKEN").sort()).toEqual(["gateway", ...runners].sort());
    expect(podsWith("hostPath")).toEqual([]);
  });

  it("grants the runner only what it calls", () => {
    const { all } = render();
    const grants = all("Role").flatMap(({ metadata, rules }) =>
      rules.map(
        ({ resources, resourceNames = "*", verbs }) => `${metadata.namespace} ${resources} ${resourceNames} ${verbs}`,
      ),
    );
    expect(grants.sort()).toEqual([
      "agent-eval-runs configmaps agent-eval-runner get",
      "agent-eval-runs networkpolicies * list",
      "agent-eval-runs pods * create,get,list,delete",
      "agent-eval-runs pods/log * get",
      "agent-eval-runs pods/portforward * create,get",
      "platform endpointslices * list",
      "platform networkpolicies * list",
      "platform services agent-eval-gateway get",
    ]);
    expect([...all("ClusterRole"), ...all("ClusterRoleBinding")]).toEqual([]);
  });

  it("lets a sandbox reach the gateway alone, and the gateway nothing", () => {
    const { one } = render();
    const inNamespace = (name, matchLabels) => ({
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": name } },
      podSelector: { matchLabels },
    });
    const [sandbox, gateway] = [{ "agent-eval/sandbox": "true" }, { app: "agent-eval-gateway" }];
    const ports = [{ protocol: "TCP", port: 9000 }];
    const policyTypes = ["Ingress", "Egress"];
    expect(one("NetworkPolicy", "sandbox-isolation")).toMatchObject({ metadata: { namespace: "agent-eval-runs" } });
    expect(one("NetworkPolicy", "sandbox-isolation").spec).toEqual({
      podSelector: { matchLabels: sandbox },
      policyTypes,
      egress: [{ to: [inNamespace("platform", gateway)], ports }],
    });
    const from = [
      inNamespace("agent-eval-runs", sandbox),
      { podSelector: { matchLabels: { app: "agent-eval-dashboard" } } },
    ];
    expect(one("NetworkPolicy", "agent-eval-gateway").spec).toEqual({
      podSelector: { matchLabels: gateway },
      policyTypes,
      ingress: [{ from, ports }],
    });
    expect(one("NetworkPolicy", "agent-eval-dashboard").spec.ingress.flatMap(({ from }) => from)).toEqual([
      {
        namespaceSelector: {},
        podSelector: { matchExpressions: [{ key: "agent-eval/sandbox", operator: "DoesNotExist" }] },
      },
    ]);
    expect(one("Namespace", "agent-eval-runs").metadata.labels["pod-security.kubernetes.io/enforce"]).toBe(
      "restricted",
    );
    expect(one("ResourceQuota", "agent-eval-runs").spec.hard).toEqual({
      pods: 10,
      "limits.cpu": "4",
      "limits.memory": "6Gi",
    });
  });

  it("makes long tokens that no two installs share, and a claim that is kept", () => {
    const [first, second] = [render(), render()];
    const tokens = [first, second].flatMap(({ all }) => all("Secret").map(({ data }) => atob(data.token)));
    expect(new Set(tokens).size).toBe(4);
    for (const token of tokens) expect(token).toMatch(/^\w{48}$/);
    expect(first.one("PersistentVolumeClaim", "agent-eval-data").metadata.annotations).toEqual({
      "helm.sh/resource-policy": "keep",
    });
  });

  it("uses existing Secrets and claims, and gives the providers' keys to the dashboard alone", () => {
    const { all, one, pods, podsWith } = render(EVERYTHING);
    expect([...all("Secret"), ...all("PersistentVolumeClaim")]).toEqual([]);
    expect(podsWith("provider-keys")).toEqual(["dashboard"]);
    expect(podsWith("my-dashboard")).toEqual(["dashboard"]);
    for (const text of ["redis-auth", '"claimName":"mine"', '{"name":"LIMIT","value":"10000000"}'])
      expect(podsWith(text)).toEqual(["dashboard", "worker"]);
    expect(pods.dashboard.containers[0].image).toBe(`example.com/eval@${DIGEST}`);
    expect(pods.gateway.containers[0]).toMatchObject({
      image: "example.com/eval:2",
      args: expect.arrayContaining(["--require-grant"]),
    });
    expect(one("ConfigMap", "agent-eval-policy").data).toEqual(EVERYTHING.policy.files);
    expect(one("ConfigMap", "agent-eval-runner").data).toEqual({
      placement: '{"nodeSelector":{},"tolerations":[]}',
      gatewayNamespace: "platform",
      gatewayService: "agent-eval-gateway",
      adminSecret: "my-admin",
      adminSecretKey: "admin",
      helperImage: `example.com/eval@${DIGEST}`,
      imagePullSecrets: "a,b",
      runtimeClassName: "gvisor",
    });
  });

  it("keeps the pods that share a volume on one node, unless it can be on many", () => {
    expect(render({ queue: QUEUE }).podsWith("podAffinity")).toEqual(["dashboard", "worker"]);
    expect(render(EVERYTHING).podsWith("podAffinity")).toEqual([]);
  });

  it("routes to the dashboard only when asked, with a valid HTTPRoute", () => {
    expect(render().all("HTTPRoute")).toEqual([]);
    const { one } = render(EVERYTHING);
    const route = one("HTTPRoute", "agent-eval-dashboard");
    expect(() => new HTTPRoute(route).validate()).not.toThrow();
    const { port } = one("Service", "agent-eval-dashboard").spec.ports[0];
    const { hostnames, parentRefs } = EVERYTHING.httpRoute;
    expect(route.spec).toEqual({
      hostnames,
      parentRefs,
      rules: [{ backendRefs: [{ name: "agent-eval-dashboard", port }] }],
    });
  });

  it.each([
    [{ queue: { url: "redis://:hunter2@redis" } }, "queue.password.existingSecret"],
    [{ config: { TRUST_BOUNDARY_UI_TOKEN: "hunter2" } }, "dashboard.token.existingSecret"],
    [{ queue: QUEUE, dashboard: { enabled: false } }, "dashboard.enabled=true"],
    [{ httpRoute: { enabled: true } }, "httpRoute.parentRefs"],
    [{ policy: { files: { "cases.yaml": "" } } }, "needs trust-boundary.yaml"],
    [{ image: { digest: "latest" } }, "digest"],
    [{ gateway: { requireGrants: true } }, "requireGrants"],
  ])("refuses %j, and repeats no secret", (values, advice) => {
    const { status, stderr } = helm(["template", "test"], values);
    expect(status).toBe(1);
    expect(stderr).toContain(advice);
    expect(stderr).not.toContain("hunter2");
  });
});

describe.skipIf(!COMPOSE)("compose", () => {
  const TOKEN = { TRUST_BOUNDARY_UI_TOKEN: "t".repeat(32) };
  const WORKER = { TRUST_BOUNDARY_QUEUE_PASSWORD: "p", TRUST_BOUNDARY_USER: "1:1", TRUST_BOUNDARY_FOLDER: "/srv/eval" };

  function config(files, variables) {
    const flags = ["--env-file=/dev/null", ...files.map((file) => `--file=deploy/${file}`)];
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...variables };
    return run([...COMPOSE, ...flags, "config", "--format=json"], { env });
  }

  it.each([
    [["compose.yaml"], TOKEN, ["data"]],
    [["compose.yaml", "compose.queue.yaml"], { ...TOKEN, ...WORKER }, ["data", "/srv/eval"]],
  ])("%j is hardened, listens on loopback, and mounts only the data", (files, variables, sources) => {
    const { status, stdout, stderr } = config(files, variables);
    expect(status, stderr).toBe(0);
    const services = Object.values(JSON.parse(stdout).services);
    expect(services.flatMap(({ volumes = [] }) => volumes.map(({ source }) => source))).toEqual(sources);
    for (const service of services)
      expect(service).toMatchObject({
        read_only: true,
        cap_drop: ["ALL"],
        security_opt: ["no-new-privileges"],
        ports: [{ host_ip: "127.0.0.1" }],
      });
  });

  it("does not start without a token", () => {
    const { status, stderr } = config(["compose.yaml"], {});
    expect(status).not.toBe(0);
    expect(stderr).toMatch(/TRUST_BOUNDARY_UI_TOKEN.*openssl rand/);
  });
});

it.each(["deploy/Dockerfile", "deploy/reference-agent/Dockerfile"])("%s is valid, and does not run as root", (file) => {
  expect(validate(read(file))).toEqual([]);
  expect(
    read(file)
      .split(/^FROM /m)
      .at(-1),
  ).toMatch(/^USER 65532:65532$/m);
});

it("has the policy and cases of evals/gateway as its example", () => {
  const { agent, fixtures, ...policy } = parse(read("evals/gateway/trust-boundary.yaml"));
  expect(parse(read("deploy/chart/example/trust-boundary.yaml"))).toEqual({ ...policy, fixtures: ["fixtures.yaml"] });
  expect(read("deploy/chart/example/fixtures.yaml")).toBe(read(join("evals/gateway", fixtures[0])));
});

it("has a manifest for the reference agent that registers once its digest is filled in", async () => {
  const manifest = read("deploy/reference-agent/manifest.yaml");
  const cwd = folderWith({ "blank.yaml": manifest, "filled.yaml": manifest.replace("sha256:DIGEST", DIGEST) });
  expect(await cli(["agents", "add", "blank.yaml"], { cwd })).toMatchObject({ code: 2 });
  expect(await cli(["agents", "add", "filled.yaml"], { cwd })).toMatchObject({ code: 0, stderr: "" });
});
