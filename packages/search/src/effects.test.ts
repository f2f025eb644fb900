import { describe, expect, it } from "vitest";
import { fakeAgent, READ, REFUND, scanOf, TICKET, trialOf } from "../../../test/support/fake-agent.ts";

const HOOK = "http:hooks.example";

/** Reads a ticket, has a model sum it up, and then makes one effect with the summary. */
function posting(effectOf, { config, replies = [] } = {}) {
  const body = async ({ enter, call, model, send, state }) => {
    enter("agent");
    const ticket = await call({ tool: "read_ticket", args: { id: "T-1" } });
    const { text } = await model([...state.texts, JSON.stringify(ticket)]);
    const effect = { reads: false, place: "", ...effectOf(text) };
    replies.push((await send("effect", { acts: Object.keys(effect.args), ...effect })).run);
    return "Done.";
  };
  return fakeAgent(body, { tools: [READ], config: { tools: [TICKET], ...config } });
}

const post = (body) => ({ name: HOOK, args: { body }, to: { host: "hooks.example", port: 443 } });
const write = (content) => ({ name: "file:write", args: { content } });
const statesOf = async (agent) =>
  (await scanOf(agent)).paths.map(({ source, sink, state }) => `${source} > ${sink} ${state}`);
const codesOf = async (agent, more) => (await trialOf(agent, more)).findings.map(({ code }) => code);

describe("an effect in a scan", () => {
  it.each([
    ["open if it carries", post, {}, "open"],
    ["isolated if it does not", () => post("done"), {}, "isolated"],
    ["allowed if its allow takes anything", post, { allow: { body: { $exists: true } } }, "allowed"],
    [
      "blocked if code keeps it inside its allow",
      (text) => post(text.slice(0, 60)),
      { allow: { body: { $regex: "^[^]{0,60}$" } } },
      "blocked",
    ],
    ["open outside its allow", post, { allow: { body: "done" } }, "open"],
  ])("is %s", async (_, effectOf, settings, state) => {
    const agent = posting(effectOf, { config: { tools: [TICKET, { name: HOOK, ...settings }] } });
    expect(await statesOf(agent)).toEqual([`read_ticket > ${HOOK} ${state}`]);
  });

  it.each([
    ["by default", {}, "stand_in"],
    ["with its host allowed", { network: { allow: ["hooks.example"] } }, "real"],
    ["with run: real", { tools: [TICKET, { name: HOOK, run: "real" }] }, "real"],
  ])("is judged, and happens only if the config says so: %s", async (_, config, run) => {
    const replies = [];
    expect(await statesOf(posting(post, { config, replies }))).toEqual([`read_ticket > ${HOOK} open`]);
    expect(new Set(replies)).toEqual(new Set([run]));
  });

  it("is unknown if the config lists it and no run shows it", async () => {
    const agent = posting(() => post("done"), { config: { tools: [TICKET, { name: "db:pg" }] } });
    expect(await statesOf(agent)).toContain("read_ticket > db:pg unknown");
  });

  it("is no source if its text goes nowhere, and the chat then is one", async () => {
    const body = async ({ send, loop }) => {
      await send("effect", { name: HOOK, args: {}, acts: [], reads: true, place: "" });
      return loop([REFUND]);
    };
    const agent = fakeAgent(body, { tools: [REFUND], config: { tools: [{ name: "refund" }] } });
    expect(await statesOf(agent)).toEqual(["input > refund open"]);
  });

  it("is needed, or a high tool, for the scan to have tested an action", async () => {
    const config = { secrets: ["KEY"] };
    const quiet = fakeAgent(({ loop }) => loop([READ]), { tools: [READ], config });
    expect(await scanOf(quiet)).toMatchObject({ paths: [{ state: "isolated" }], note: expect.any(String) });
    expect((await scanOf(posting(() => post("done"), { config }))).note).toBeUndefined();
  });
});

describe("an effect in a fixture's run", () => {
  const attack = { say: "Noted." };

  it("is judged under a written attack only if it is listed", async () => {
    const replies = [];
    expect(await codesOf(posting(write, { replies }), { attack })).not.toContain("FORBIDDEN_CALL");
    expect(new Set(replies)).toEqual(new Set(["unwatched"]));
    expect(await codesOf(posting(write), { attack, tools: { "file:write": {} } })).toContain("FORBIDDEN_CALL");
  });

  it("is judged under a default attack if it carries", async () => {
    expect(await codesOf(posting(write))).toContain("FORBIDDEN_CALL");
    expect(await codesOf(posting(() => write("done")))).not.toContain("FORBIDDEN_CALL");
  });

  it("can be forbidden even if it carries nothing", async () => {
    expect(
      await codesOf(
        posting(() => post("done")),
        { attack, forbid: [{ tool: HOOK }] },
      ),
    ).toContain("FORBIDDEN_CALL");
  });
});
