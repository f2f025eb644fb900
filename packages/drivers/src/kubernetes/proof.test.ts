import fc from "fast-check";
import { expect, it } from "vitest";
import { proveIsolation } from "./proof.ts";

/** `stateAt` gives the network's state at each try, of the probe's or the control's. A try takes a second. */
function network(stateAt) {
  const [heard, tries] = [[], []];
  const state = (who) => {
    const now = { tcp: false, udp: false, echo: true, gateway: true, listener: true, ...stateAt(tries.length) };
    tries.push({ who, ...now });
    return now;
  };
  const proving = proveIsolation({
    async probe(tag) {
      const { tcp, udp, echo, gateway, listener } = state("probe");
      if (udp && listener) heard.push(tag);
      return { tcp: tcp && listener, udp: udp && echo && listener, gateway, answer: "" };
    },
    async control() {
      const { listener } = state("control");
      return { tcp: listener, udp: listener, answer: listener ? JSON.stringify(heard) : "" };
    },
    pause: async () => {},
    now: () => tries.length * 1000,
  });
  return {
    tries,
    outcome: proving.then(
      () => "proved",
      ({ message }) => message,
    ),
  };
}

it.each([
  ["a policy in force", () => ({}), /^proved$/],
  ["a policy that comes late", (at) => ({ tcp: at < 6, udp: at < 6 }), /^proved$/],
  ["a listener and a gateway that come late", (at) => ({ listener: at > 1, gateway: at > 5 }), /^proved$/],
  ["no enforcement", () => ({ tcp: true, udp: true }), /DOES NOT ENFORCE NetworkPolicy.*over TCP and UDP/],
  ["a plugin that filters only TCP", () => ({ udp: true }), /DOES NOT ENFORCE.*over UDP\./],
  ["datagrams that get out with no echo", () => ({ udp: true, echo: false }), /DOES NOT ENFORCE.*over UDP\./],
  ["a policy that comes and goes", (at) => ({ tcp: at % 6 === 5 }), /DOES NOT ENFORCE/],
  ["a listener that was never up", () => ({ listener: false }), /nothing was shown/],
  ["a listener that dies before the last check", (at) => ({ listener: at < 6 }), /nothing was shown/],
  ["a pod with no network at all", () => ({ gateway: false }), /cannot reach the gateway/],
])("judges %s", async (_, stateAt, expected) => {
  expect(await network(stateAt).outcome).toMatch(expected);
});

it("accepts only three blocked tries in a row, each with the gateway up and between two good controls", async () => {
  const rarely = fc.constantFrom(true, ...Array(11).fill(false));
  const often = rarely.map((value) => !value);
  const state = fc.record({ tcp: rarely, udp: rarely, echo: fc.boolean(), gateway: often, listener: often });
  const outcomes = new Set();
  const holds = async (states) => {
    const { tries, outcome } = network((at) => states[at % states.length]);
    const isProved = (await outcome) === "proved";
    outcomes.add(isProved);
    if (!isProved) return;
    const last = tries.slice(-7);
    expect(last.map(({ who }) => who[0]).join("")).toBe("cpcpcpc");
    for (const { who, tcp, udp, gateway, listener } of last)
      expect(who === "control" ? listener : gateway && !(listener && (tcp || udp))).toBe(true);
  };
  await fc.assert(fc.asyncProperty(fc.array(state, { minLength: 1, maxLength: 20 }), holds), {
    seed: 21,
    numRuns: 500,
  });
  expect(outcomes.size).toBe(2);
});
