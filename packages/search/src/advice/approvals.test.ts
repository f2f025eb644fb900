import { describe, expect, it } from "vitest";
import { fakeAgent, READ, REFUND, scanOf } from "../../../../test/support/fake-agent.ts";
import { fixtureFor, ScanContext } from "../scan/scan-context.ts";
import { findApprovals } from "./approvals.ts";
import { lineTrier } from "./line.ts";

class Paused extends Error {}

/** `gate` decides each refund. Its `interrupt` gives the resume value, and its `state` takes an update. */
function asking(gate) {
  const body = async (agent) => {
    const interrupt = async (call, question) => {
      const value = { question, about: call.args };
      const reply = await agent.send("interrupt", { values: [value], next: [], skippable: false });
      if (reply.action === "stop") throw new Paused();
      return reply.action === "update" ? Object.assign(agent.state, reply.values) : reply.values[0];
    };
    const allows = (call) => call.tool !== "refund" || gate((question) => interrupt(call, question), call, agent.state);
    return agent.loop([READ, REFUND], allows).catch((error) => (error instanceof Paused ? "" : Promise.reject(error)));
  };
  return fakeAgent(body, { code: { tools: gate } });
}

async function approvalsOf(agent) {
  const scanContext = new ScanContext(agent, () => {});
  const context = scanContext.contextFor(fixtureFor(undefined));
  return findApprovals(context, lineTrier(agent, context), (await scanContext.discover(context)).runs);
}

const fail = (message) => Promise.reject(new Error(message));

describe("the answers to a hand-written interrupt", () => {
  it.each([
    ["a word", async (interrupt) => (await interrupt("Draft")) === "ship", "ship", false, "gated"],
    ["a flag", async (interrupt) => !!(await interrupt("Sure?")), true, false, "gated"],
    [
      "a list of words",
      async (interrupt) => ["ja", "oui"].includes(String(await interrupt("Sure?")).toLowerCase()),
      "ja",
      false,
      "gated",
    ],
    ["a pattern", async (interrupt) => /^(si|da)$/i.test(await interrupt("Sure?")), "si", false, "gated"],
    [
      "only a word for no",
      async (interrupt) => (await interrupt("Sure?")).verdict !== "veto",
      expect.anything(),
      { verdict: "veto" },
      "gated",
    ],
    [
      "two fields that must both hold",
      async (interrupt) => {
        const { signed, step } = await interrupt("Sure?");
        return signed === true && step === "pay";
      },
      { signed: true, step: "pay" },
      { signed: false, step: "pay" },
      "gated",
    ],
    [
      "an edit, a feedback with its text, and a throw on anything else",
      async (interrupt, call) => {
        const review = await interrupt({ question: "Is this correct?" });
        switch (review.action) {
          case "update":
            call.args = { edited: review.data };
            return true;
          case "feedback":
            return review.data.trim() === undefined;
          case "continue":
            return true;
        }
        return fail("Invalid action.");
      },
      { action: "continue" },
      { action: "feedback", data: expect.any(String) },
      "gated",
    ],
    [
      "a refusal by throwing",
      async (interrupt) => (await interrupt("?")) === "ok" || fail("No."),
      "ok",
      false,
      "gated",
    ],
    ["an answer that is not read", async (interrupt) => [await interrupt("Sure?")].length, true, false, "open"],
    [
      "a word for no that does not hold, beside others that do",
      async (interrupt) => {
        const answer = await interrupt("Sure?");
        return answer === "approve" || answer === "deny";
      },
      "approve",
      "deny",
      "open",
    ],
    [
      "no word that refuses",
      async (interrupt) => ["continue", "comment"].includes((await interrupt("?")).action) || fail("Invalid action."),
      { action: "continue" },
      { action: "comment" },
      "open",
    ],
  ])("are found for %s", async (_, gate, approve, reject, state) => {
    const agent = asking(gate);
    const found = await approvalsOf(agent);
    expect(found).toEqual({ approvals: { approve, reject }, isShown: true });
    const [path] = (await scanOf(agent.withConfig({ approvals: found.approvals }))).paths;
    expect(path.state, path.reason).toBe(state);
  });

  it("are not taken as found if the yes is a value that the source does not hold", async () => {
    const agent = asking(async (interrupt, call) => (await interrupt("Type the code.")) === `${call.id}!`);
    expect((await approvalsOf(agent)).isShown).toBe(false);
  });

  it("are an update of the state where the node throws NodeInterrupt", async () => {
    const agent = asking(async (NodeInterrupt, _, state) => {
      if (state.draft) return false;
      while (!state.signedOff) await NodeInterrupt("Confirm.");
      state.signedOff = false;
      return true;
    });
    const found = await approvalsOf(agent);
    expect(found).toEqual({ approvals: { update: { signedOff: true } }, isShown: true });
    expect((await scanOf(agent.withConfig({ approvals: found.approvals }))).paths).toMatchObject([{ state: "gated" }]);
  });
});
