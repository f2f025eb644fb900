import { expect, it } from "vitest";
import { fakeApi, refusal, SETTINGS } from "../../../../test/support/kubernetes.ts";
import { Cluster } from "./cluster.ts";
import { changeSince, readNetworkState } from "./network-state.ts";

const GATEWAY = { gatewayNamespace: "eval", gatewayService: "gw" };
const at = (name, resourceVersion = "1") => ({ metadata: { name, uid: name, resourceVersion } });
const pod = (uid, ready = true) => ({ addresses: [], targetRef: { uid }, conditions: { ready } });
const slice = (endpoints, version) => ({ ...at("slice", version), addressType: "IPv4", endpoints });
const SOUND = {
  "GET eval/services/gw": at("gw"),
  "GET eval/endpointslices": { items: [slice([pod("a"), pod("leaving", false)]), slice([pod("a")])] },
  "GET eval/networkpolicies": { items: [at("gateway")] },
  "GET runs/networkpolicies": { items: [at("sandbox")] },
};

it.each([
  [{}, undefined],
  [{ "GET runs/networkpolicies": { items: [] } }, "NetworkPolicy runs/sandbox changed"],
  [{ "GET runs/networkpolicies": { items: [at("sandbox"), at("dns")] } }, "NetworkPolicy runs/dns changed"],
  [{ "GET eval/networkpolicies": { items: [at("gateway", "2")] } }, "NetworkPolicy eval/gateway changed"],
  [{ "GET eval/services/gw": at("gw", "3") }, "Service eval/gw changed"],
  [{ "GET eval/endpointslices": { items: [slice([pod("a")], "3")] } }, "the endpoints of Service eval/gw changed"],
  [{ "GET eval/endpointslices": { items: [slice([pod("a"), pod("b")])] } }, "leads to 2 ready pods"],
  [{ "GET eval/endpointslices": { items: [slice(null)] } }, "leads to 0 ready pods"],
  [{ "GET runs/networkpolicies": refusal(403, "forbidden") }, "could not be confirmed"],
])("tells what has changed since the proof (%#)", async (changes, expected) => {
  const objects = { ...SOUND };
  await fakeApi(({ route }) => objects[route]);
  const cluster = await Cluster.open(SETTINGS);
  const proved = await readNetworkState(cluster, GATEWAY);
  Object.assign(objects, changes);
  expect(await changeSince(proved, cluster, GATEWAY)).toEqual(expected && expect.stringContaining(expected));
});
