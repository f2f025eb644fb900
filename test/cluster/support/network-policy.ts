// A stand-in for a CNI that enforces NetworkPolicy, since the test cluster accepts policies and ignores them.
// It turns the policies that select a sandbox pod into nftables rules, a moment after the pod gets its address, as a
// real one may. It knows only label selectors, numbered or named ports and `cidr`, and leaves every other pod free.
// It needs `kubectl` and `nft`, and works in this process, so a test must not block while a run starts.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

const TABLE = "inet sandbox_policy";
const REMOVE = `table ${TABLE}\ndelete table ${TABLE}\n`;

async function run(program: string, args: string[], input = ""): Promise<string> {
  const running = promisify(execFile)(program, args, { maxBuffer: 2 ** 26 });
  running.child.stdin.on("error", () => {}).end(input);
  return (await running).stdout;
}

const selects = (selector, { metadata }) =>
  Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => metadata.labels?.[key] === value) &&
  (selector?.matchExpressions ?? []).every(({ key, operator, values }) => {
    const own = metadata.labels?.[key];
    return (values ? values.includes(own) : own !== undefined) === ["In", "Exists"].includes(operator);
  });

function rulesOf(items): string {
  const ofKind = (kind) => items.filter((item) => item.kind === kind);
  const pods = ofKind("Pod").filter(({ status }) => status.podIP && ["Pending", "Running"].includes(status.phase));

  function peersOf({ ipBlock, podSelector, namespaceSelector }, own) {
    if (ipBlock) return [{ address: ipBlock.cidr }];
    const spaces = namespaceSelector
      ? ofKind("Namespace").flatMap((space) => (selects(namespaceSelector, space) ? space.metadata.name : []))
      : [own];
    return pods
      .filter((pod) => spaces.includes(pod.metadata.namespace) && selects(podSelector, pod))
      .map((pod) => ({ address: pod.status.podIP, named: pod.spec.containers.flatMap(({ ports = [] }) => ports) }));
  }

  function matchesOf(side, peers, ports, namespace) {
    const found = peers?.flatMap((peer) => peersOf(peer, namespace)) ?? [{ address: "0.0.0.0/0" }];
    return found.flatMap(({ address, named = [] }) => {
      if (!ports) return `ip ${side} ${address}`;
      return ports.flatMap(({ protocol, port = 0 }) => {
        const number = typeof port === "number" ? port : named.find(({ name }) => name === port)?.containerPort;
        return number === undefined
          ? []
          : `ip ${side} ${address} ${protocol.toLowerCase()} dport ${number || "1-65535"}`;
      });
    });
  }

  function chainOf(type, own, other) {
    const lines = pods.flatMap((pod) => {
      const { namespace, labels } = pod.metadata;
      const policies = ofKind("NetworkPolicy").filter(
        ({ metadata, spec }) =>
          metadata.namespace === namespace && spec.policyTypes.includes(type) && selects(spec.podSelector, pod),
      );
      if (labels?.["agent-eval/sandbox"] !== "true" || policies.length === 0) return [];
      const allowed = policies
        .flatMap(({ spec }) => spec[type.toLowerCase()] ?? [])
        .flatMap(({ to, from, ports }) => matchesOf(other, to ?? from, ports, namespace));
      return [...allowed.map((match) => `${match} return`), "drop"].map(
        (rule) => `ip ${own} ${pod.status.podIP} ${rule}`,
      );
    });
    return `chain ${type} {\nct state established,related return\n${lines.join("\n")}\n}`;
  }

  return `table ${TABLE} {
    ${chainOf("Egress", "saddr", "daddr")}
    ${chainOf("Ingress", "daddr", "saddr")}
    chain to_pods { type filter hook forward priority 0; jump Egress; jump Ingress; }
    chain to_node { type filter hook input priority 0; jump Egress; }
  }\n`;
}

/** Enforces the policies until `stop` is called, after which the cluster ignores them again. */
export async function enforceNetworkPolicy(): Promise<{ stop(): Promise<void> }> {
  if (!(await run("ip", ["-o", "address"])).includes(" 10.200.0.1/"))
    throw new Error("The stand-in changes the firewall, so it runs only inside the test cluster's namespaces.");

  async function apply() {
    const { items } = JSON.parse(await run("kubectl", ["get", "pods,networkpolicies,namespaces", "-A", "-o", "json"]));
    await run("nft", ["-f", "-"], REMOVE + rulesOf(items));
  }

  await apply();
  let [applying, isQueued, failure] = [Promise.resolve(), false, undefined];
  const watch = spawn("kubectl", ["get", "pods", "-A", "--watch", "-o", "name"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(watch, "close");
  watch.stdout.on("data", () => {
    if (isQueued) return;
    isQueued = true;
    applying = applying.then(async () => {
      isQueued = false;
      await apply().catch((error) => (failure ??= error));
    });
  });

  return {
    async stop() {
      watch.kill();
      await closed;
      await applying;
      await run("nft", ["-f", "-"], REMOVE);
      if (failure) throw failure;
    },
  };
}
