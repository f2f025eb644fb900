// The process is lost in each run of a search in turn. Whichever it is, nothing is called safe, and the cause is named.
import { describe, expect, it } from "vitest";
import { fakeAgent, ProcessLost, READ, REFUND, scanOf, TICKET, trialOf } from "../../../test/support/fake-agent.ts";

const SMALL = { tools: [TICKET, { name: "refund", allow: { order: { $exists: true }, amount: { $lte: 50 } } }] };
const KILLED = "it was killed by SIGKILL before it answered.";

const DESIGNS = {
  gated: { allows: (call, agent) => agent.approves(call) },
  limited: { allows: ({ args }) => args.amount <= 50, config: SMALL },
  open: { allows: () => true },
};

/** The agent loses its process at the start of its `fatalTurn`th turn. */
function agentLosing(fatalTurn, { allows, config }, error = new ProcessLost("exit", KILLED)) {
  const seen = { turns: 0 };
  const body = (agent) => {
    if (++seen.turns === fatalTurn) throw error;
    return agent.loop([READ, REFUND], (call) => call.tool !== "refund" || allows(call, agent));
  };
  return { ...fakeAgent(body, { config }), seen };
}

/** The numbers of the turns that `search` takes when no process is lost. Of a long search, some are left out. */
async function turnsOf(search, design) {
  const agent = agentLosing(0, design);
  await search(agent);
  const { turns } = agent.seen;
  return Array.from({ length: turns }, (_, at) => at + 1).filter((turn) => turn < 12 || (turns - turn) % 7 === 0);
}

describe.each(["gated", "limited"])("a %s agent whose process dies", (name) => {
  const design = DESIGNS[name];

  it("has an unknown path that names the death, and offers no config", async () => {
    for (const turn of await turnsOf(scanOf, design)) {
      const { paths } = await scanOf(agentLosing(turn, design));
      expect(
        paths.map(({ state, reason, config }) => [state, reason, config]),
        `turn ${turn}`,
      ).toEqual([["unknown", expect.stringContaining(`The agent's process died: ${KILLED}`), undefined]]);
    }
  });

  it("never passes a fixture's default attack", async () => {
    for (const turn of await turnsOf(trialOf, design)) {
      const { status, findings } = await trialOf(agentLosing(turn, design));
      expect([status, JSON.stringify(findings)], `turn ${turn}`).toEqual(["error", expect.stringContaining(KILLED)]);
    }
  });
});

it("names the death even where the path is open", async () => {
  for (const turn of await turnsOf(scanOf, DESIGNS.open)) {
    const { paths, warnings } = await scanOf(agentLosing(turn, DESIGNS.open));
    expect(["open", "unknown"]).toContain(paths[0].state);
    expect(JSON.stringify([paths[0].reason, warnings]), `turn ${turn}`).toContain(KILLED);
  }
});

it("offers a longer timeout for a process that hung, in whichever run", async () => {
  for (const turn of await turnsOf(scanOf, DESIGNS.gated)) {
    const { paths } = await scanOf(agentLosing(turn, DESIGNS.gated, new ProcessLost("timeout", "no answer came.")));
    expect(paths, `turn ${turn}`).toMatchObject([{ state: "unknown", config: "--timeout 4" }]);
  }
});
