import fc from "fast-check";
import { expect, it } from "vitest";
import { policyProblems } from "./network-policies.ts";
import { selects } from "./selectors.ts";

const NAME = "kubernetes.io/metadata.name";
const LAYOUT = {
  namespace: "runs",
  sandbox: { "agent-eval/sandbox": "true" },
  listener: { "agent-eval/role": "listener" },
  gateway: { namespace: "eval", targetPort: "http" },
};
const labelled = (matchLabels) => ({ matchLabels });
const where = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });
const GATEWAY = {
  namespaceSelector: labelled({ [NAME]: "eval" }),
  podSelector: labelled({ app: "agent-eval-gateway" }),
};
const TO_GATEWAY = { to: [GATEWAY], ports: [{ protocol: "TCP", port: 9000 }] };
const policy = (name, spec) => ({ metadata: { name }, spec: { podSelector: labelled(LAYOUT.sandbox), ...spec } });
const ISOLATION = policy("sandbox-isolation", { policyTypes: ["Ingress", "Egress"], egress: [TO_GATEWAY] });
const opening = (rule, more) => policy("extra", { policyTypes: ["Egress"], egress: [rule], ...more });
const guarding = (...ingress) => policy("guard", { podSelector: labelled(LAYOUT.listener), ingress });
const problemsOf = (...policies) => policyProblems(policies, LAYOUT);

it.each([
  ["nothing more", []],
  ["a default that denies all egress", [policy("deny", { podSelector: {}, policyTypes: ["Egress"] })]],
  ["a wide rule for other pods", [opening({}, { podSelector: where("agent-eval/sandbox", "DoesNotExist") })]],
  ["the gateway's port by its name", [opening({ to: [GATEWAY], ports: [{ port: "http" }] })]],
  ["a listener that admits the namespace", [guarding({ _from: [{ podSelector: {} }] })]],
])("accepts the chart's policy with %s", (_, others) => {
  expect(problemsOf(ISOLATION, ...others)).toEqual([]);
});

it.each([
  [
    opening({ ports: [{ protocol: "UDP", port: 53 }] }, { podSelector: {} }),
    "runs/extra lets the agent reach any address on UDP 53",
  ],
  [opening({ to: [{ ipBlock: { cidr: "0.0.0.0/0", except: ["10.244.0.0/16"] } }] }), "0.0.0.0/0 on any port"],
  [opening({ to: [GATEWAY], ports: [{ port: 9000, endPort: 9100 }] }), "the gateway's pods on TCP 9000 to 9100"],
  [opening({ ...TO_GATEWAY, to: [{ ...GATEWAY, namespaceSelector: {} }] }), "may reach only the gateway"],
  [policy("in", { ingress: [{}] }), "runs/in lets others connect"],
  [guarding(), "would show nothing"],
  [guarding({ _from: [{ podSelector: where("agent-eval/role", "Exists") }] }), "would show nothing"],
  [guarding({ ports: [{ port: 7707 }] }), "would show nothing"],
])("refuses a policy that adds to it (%#)", (other, message) => {
  expect(problemsOf(ISOLATION, other)).toEqual([expect.stringContaining(message)]);
});

it("refuses a pod that no policy confines", () => {
  expect(problemsOf()).toEqual([expect.stringContaining("limits the egress or ingress")]);
  expect(problemsOf(policy("only-in", { policyTypes: ["Ingress"], egress: [TO_GATEWAY] }))).toEqual([
    expect.stringContaining("limits the egress of"),
  ]);
});

it("accepts no set of policies under which the agent could reach anything but the gateway", () => {
  const near = (usual, ...others) =>
    fc.oneof({ weight: 5, arbitrary: fc.constant(usual) }, { weight: 2, arbitrary: fc.constantFrom(...others) });
  const some = (item) =>
    fc.oneof(
      { weight: 8, arbitrary: fc.array(item, { minLength: 1, maxLength: 2 }) },
      { weight: 1, arbitrary: fc.constantFrom([], undefined) },
    );
  const variants = (key, value) => [
    undefined,
    {},
    where(key, "In", value),
    where(key, "In", value, "other"),
    where(key, "NotIn", value),
    where(key, "Exists"),
  ];
  const pods = fc.record({
    podSelector: near(GATEWAY.podSelector, ...variants("app", "agent-eval-gateway")),
    namespaceSelector: near(GATEWAY.namespaceSelector, ...variants(NAME, "eval")),
  });
  const peer = fc.oneof(
    { weight: 9, arbitrary: pods },
    { weight: 1, arbitrary: fc.constant({ ipBlock: { cidr: "192.0.2.0/24" } }) },
  );
  const port = near(
    { port: 9000 },
    { port: 53 },
    { protocol: "UDP", port: 9000 },
    { protocol: "TCP" },
    { port: 9000, endPort: 9001 },
  );
  const policies = fc.array(
    fc.record({
      podSelector: near(labelled(LAYOUT.sandbox), {}, labelled({ app: "other" })),
      policyTypes: near(["Ingress", "Egress"], ["Ingress"], ["Egress"]),
      egress: fc.array(fc.record({ to: some(peer), ports: some(port) }), { maxLength: 2 }),
    }),
    { maxLength: 3 },
  );

  // This follows each packet, as a network plugin would, where the code under test reads the rules.
  const places = [
    {},
    ...["eval", "runs", "other"].flatMap((space) => ["agent-eval-gateway", "other"].map((app) => ({ space, app }))),
  ];
  const packets = places.flatMap((place) =>
    ["TCP", "UDP"].flatMap((protocol) => [53, 9000, 9001].map((port) => ({ ...place, protocol, port }))),
  );
  const isPeer = ({ ipBlock, podSelector, namespaceSelector }, { space, app }) =>
    ipBlock || !space
      ? ipBlock && !space
      : selects(podSelector, { app }) &&
        (namespaceSelector ? selects(namespaceSelector, { [NAME]: space }) : space === "runs");
  const isPort = ({ protocol = "TCP", port, endPort = port }, packet) =>
    protocol === packet.protocol && (port === undefined || (port <= packet.port && packet.port <= endPort));
  const anyOrNone = (list, test) => !list?.length || list.some(test);
  const passes = (specs, packet) =>
    anyOrNone(
      specs.filter(
        ({ podSelector, policyTypes }) => policyTypes.includes("Egress") && selects(podSelector, LAYOUT.sandbox),
      ),
      ({ egress }) =>
        egress.some(
          ({ to, ports }) =>
            anyOrNone(to, (each) => isPeer(each, packet)) && anyOrNone(ports, (each) => isPort(each, packet)),
        ),
    );

  let accepted = 0;
  const holds = (specs) => {
    if (problemsOf(...specs.map((spec) => policy("p", spec))).length > 0) return;
    for (const packet of packets.filter((each) => passes(specs, each))) {
      accepted++;
      expect(packet).toEqual({ space: "eval", app: "agent-eval-gateway", protocol: "TCP", port: 9000 });
    }
  };
  fc.assert(fc.property(policies, holds), { seed: 21, numRuns: 3000 });
  expect(accepted).toBeGreaterThan(50);
});
